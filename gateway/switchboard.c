#include "gateway/switchboard.h"

#include "support/files.h"
#include "support/log.h"

#define REDIAL_PATIENCE SECONDS(12) /* For the further addresses of a name. */

bool switchboard_open(Switchboard *board, const ServerOptions *options, Failure *failure) {
    Path state;
    bool has_home = xdg_folder("XDG_STATE_HOME", ".local/state", &state);
    if (!servers_open(&board->servers, options, has_home ? state.text : NULL, failure))
        return false;
    /* More peers than browsers, because a peer takes a moment to say goodbye. The trust only turns
     * encryption on: each peer gets its own. */
    board->transport = transport_open(&(TransportOptions){.peers_max = TRANSPORT_PEERS_MAX,
                                                          .for_browsers = true,
                                                          .trust = board->servers.items[0].trust},
                                      clock_now(), failure);
    return board->transport;
}

void switchboard_close(Switchboard *board) {
    transport_close(board->transport);
    servers_close(&board->servers);
    look_ups_free(&board->look_ups);
}

static bool plug_in(Browser *browser, Peer *peer) {
    browser->peer = peer;
    if (peer) peer_set_data(peer, browser);
    return peer;
}

bool switchboard_connect(Switchboard *board, Browser *browser, Micros now) {
    return plug_in(browser,
                   servers_dial(&board->servers, board->transport, &browser->tried_servers, now));
}

Browser *switchboard_deliver(Switchboard *board, const TransportEvent *event, Micros now) {
    Browser *browser = peer_data(event->peer);
    if (event->type == TRANSPORT_CONNECTED || event->type == TRANSPORT_CLOSED)
        servers_observe(&board->servers, event);
    if (!browser) return NULL;
    bool dial_failed =
        event->type == TRANSPORT_CLOSED && !browser->connected && is_outage(event->code);
    if (dial_failed && browser->has_moved) log_info("cannot follow a transfer: %s", event->text);
    if (dial_failed && now - browser->opened_at < REDIAL_PATIENCE &&
        !servers_use(&board->servers, peer_address(event->peer)))
        browser->tried_servers = 0;
    if (!dial_failed || browser->has_moved || !switchboard_connect(board, browser, now))
        browser_on_server(browser, event, now);
    return browser;
}

void switchboard_follow(Switchboard *board, Browser *browser, Micros now) {
    const Course *course = browser->course;
    Address address;
    Failure failure;
    Resolution resolution = look_up(&board->look_ups, &course->server, now, &address, &failure);
    if (resolution == RESOLUTION_PENDING) {
        if (now - browser->moved_at < LOOK_UP_LIFETIME) return;
        failure_set(&failure, "cannot resolve '%s': no answer", course->server.host);
    }
    browser->course = NULL;
    if (resolution != RESOLUTION_FOUND) {
        log_info("cannot follow a transfer: %s", failure.text);
        browser_on_server(browser, &(TransportEvent){TRANSPORT_CLOSED, .code = CODE_UNREACHABLE},
                          now);
    } else if (plug_in(browser, transport_connect(board->transport, address, now))) {
        peer_set_trust(browser->peer, course->trust);
    } else {
        browser_refuse(browser, REFUSAL_FULL);
    }
}
