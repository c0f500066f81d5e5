/* Gives each browser a connection: to one of the listed servers at first, and then to wherever a
 * transfer leads. */
#pragma once

#include "gateway/browser/browser.h"
#include "gateway/routing/look_ups.h"
#include "gateway/routing/servers.h"

enum {
    /* ENet has numbers for a few more on one socket, and a peer takes a moment to say goodbye. */
    BROWSERS_PER_TRANSPORT = 4000,
    TRANSPORTS_MAX = 16,
    BROWSERS_MAX = TRANSPORTS_MAX * BROWSERS_PER_TRANSPORT
};

typedef struct Router {
    Transport *transports[TRANSPORTS_MAX]; /* Each has a socket of its own. */
    size_t transport_count;
    Servers servers;
    LookUps look_ups;
} Router;

/* Call router_close even after a failure. */
bool router_open(Router *router, const ServerOptions *options, size_t browsers_max,
                 Failure *failure);
void router_close(Router *router);

/* Each of these is for all transports. */
void router_flush(Router *router, Micros now);
size_t router_peer_count(const Router *router);
TransportTotals router_totals(Router *router);

/* Gives a new browser a peer, whose data it is, or tells it why there is none. */
void router_connect(Router *router, Browser *browser, Micros now);

/* Hands over a transport's event, and returns the browser that it was for, or NULL. */
Browser *router_deliver(Router *router, const TransportEvent *event, Micros now);

/* Call it, with a pause in between, for as long as the browser has a transfer target. */
void router_follow(Router *router, Browser *browser, Micros now);
