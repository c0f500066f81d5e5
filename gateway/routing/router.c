#include "gateway/routing/router.h"

#include "support/files.h"
#include "support/log.h"

#define REDIAL_PATIENCE SECONDS(12) /* For the further addresses of a name. */

bool router_open(Router *router, const ServerOptions *options, Failure *failure) {
    Path state;
    bool has_home = xdg_folder("XDG_STATE_HOME", ".local/state", &state);
    if (!servers_open(&router->servers, options, has_home ? state.text : NULL, failure))
        return false;
    /* More peers than browsers, because a peer takes a moment to say goodbye. The trust only turns
     * encryption on: each peer gets its own. */
    router->transport = transport_open(&(TransportOptions){.peers_max = TRANSPORT_PEERS_MAX,
                                                           .for_browsers = true,
                                                           .trust = router->servers.items[0].trust},
                                       clock_now(), failure);
    return router->transport;
}

void router_close(Router *router) {
    transport_close(router->transport);
    servers_close(&router->servers);
    look_ups_free(&router->look_ups);
}

static bool attach_peer(Browser *browser, Peer *peer) {
    browser->peer = peer;
    if (peer) peer_set_data(peer, browser);
    return peer;
}

static bool dial_next(Router *router, Browser *browser, Micros now) {
    return attach_peer(
        browser, servers_dial(&router->servers, router->transport, &browser->tried_servers, now));
}

static void tell_unreachable(Browser *browser, Micros now) {
    browser_on_server(browser, &(TransportEvent){TRANSPORT_CLOSED, .code = CODE_UNREACHABLE}, now);
}

void router_connect(Router *router, Browser *browser, Micros now) {
    if (dial_next(router, browser, now)) return;
    if (browser->tried_servers)
        browser_refuse(browser, REFUSAL_FULL);
    else
        tell_unreachable(browser, now);
}

Browser *router_deliver(Router *router, const TransportEvent *event, Micros now) {
    Browser *browser = peer_data(event->peer);
    if (event->type == TRANSPORT_CONNECTED || event->type == TRANSPORT_CLOSED)
        servers_observe(&router->servers, event);
    if (!browser) return NULL;
    bool dial_failed =
        event->type == TRANSPORT_CLOSED && !browser->connected && is_outage(event->code);
    if (dial_failed && browser->has_moved) log_info("cannot follow a transfer: %s", event->text);
    if (dial_failed && now - browser->opened_at < REDIAL_PATIENCE &&
        !servers_use(&router->servers, peer_address(event->peer)))
        browser->tried_servers = 0;
    if (!dial_failed || browser->has_moved || !dial_next(router, browser, now))
        browser_on_server(browser, event, now);
    return browser;
}

void router_follow(Router *router, Browser *browser, Micros now) {
    const TransferTarget *target = browser->target;
    Address address;
    Failure failure;
    Resolution resolution = look_up(&router->look_ups, &target->server, now, &address, &failure);
    if (resolution == RESOLUTION_PENDING) {
        if (now - browser->moved_at < LOOK_UP_LIFETIME) return;
        failure_set(&failure, "cannot resolve '%s': no answer", target->server.host);
    }
    browser->target = NULL;
    if (resolution != RESOLUTION_FOUND) {
        log_info("cannot follow a transfer: %s", failure.text);
        tell_unreachable(browser, now);
    } else if (attach_peer(browser, transport_connect(router->transport, address, now))) {
        peer_set_trust(browser->peer, target->trust);
    } else {
        browser_refuse(browser, REFUSAL_FULL);
    }
}
