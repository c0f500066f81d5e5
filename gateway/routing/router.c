#include "gateway/routing/router.h"

#include "support/files.h"
#include "support/log.h"

#define REDIAL_PATIENCE SECONDS(12) /* For the further addresses of a name. */

bool router_open(Router *router, const ServerOptions *options, size_t browsers_max,
                 Failure *failure) {
    Path state;
    bool has_home = xdg_folder("XDG_STATE_HOME", ".local/state", &state);
    if (!servers_open(&router->servers, options, has_home ? state.text : NULL, failure))
        return false;
    /* The trust only turns encryption on: each peer gets its own. */
    const TransportOptions dialling = {.peers_max = TRANSPORT_PEERS_MAX,
                                       .for_browsers = true,
                                       .trust = router->servers.items[0].trust};
    while (router->transport_count * BROWSERS_PER_TRANSPORT < browsers_max) {
        Transport *transport = transport_open(&dialling, clock_now(), failure);
        if (!transport) return false;
        router->transports[router->transport_count++] = transport;
    }
    return true;
}

void router_close(Router *router) {
    for (size_t i = 0; i < router->transport_count; i++) transport_close(router->transports[i]);
    servers_close(&router->servers);
    look_ups_free(&router->look_ups);
}

void router_flush(Router *router, Micros now) {
    for (size_t i = 0; i < router->transport_count; i++)
        transport_flush(router->transports[i], now);
}

size_t router_peer_count(const Router *router) {
    size_t count = 0;
    for (size_t i = 0; i < router->transport_count; i++)
        count += transport_peer_count(router->transports[i]);
    return count;
}

TransportTotals router_totals(Router *router) {
    TransportTotals sum = {0};
    for (size_t i = 0; i < router->transport_count; i++) {
        TransportTotals each = transport_totals(router->transports[i]);
        sum.sent_bytes += each.sent_bytes;
        sum.received_bytes += each.received_bytes;
        sum.sent_datagrams += each.sent_datagrams;
        sum.received_datagrams += each.received_datagrams;
    }
    return sum;
}

static Transport *roomiest_transport(const Router *router) {
    Transport *best = router->transports[0];
    for (size_t i = 1; i < router->transport_count; i++)
        if (transport_peer_count(router->transports[i]) < transport_peer_count(best))
            best = router->transports[i];
    return best;
}

static bool attach_peer(Browser *browser, Peer *peer) {
    browser->peer = peer;
    if (peer) peer_set_data(peer, browser);
    return peer;
}

static bool dial_next(Router *router, Browser *browser, Micros now) {
    return attach_peer(browser, servers_dial(&router->servers, roomiest_transport(router),
                                             &browser->tried_servers, now));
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
    } else if (attach_peer(browser, transport_connect(roomiest_transport(router), address, now))) {
        peer_set_trust(browser->peer, target->trust);
    } else {
        browser_refuse(browser, REFUSAL_FULL);
    }
}
