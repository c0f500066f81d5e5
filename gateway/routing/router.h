/* Gives each browser a connection: to one of the listed servers at first, and then to wherever a
 * transfer leads. */
#pragma once

#include "gateway/browser/browser.h"
#include "gateway/routing/look_ups.h"
#include "gateway/routing/servers.h"

typedef struct Router {
    Transport *transport;
    Servers servers;
    LookUps look_ups;
} Router;

/* Call router_close even after a failure. */
bool router_open(Router *router, const ServerOptions *options, Failure *failure);
void router_close(Router *router);

/* Gives a new browser a peer, whose data it is, or tells it why there is none. */
void router_connect(Router *router, Browser *browser, Micros now);

/* Hands over the transport's event, and returns the browser that it was for, or NULL. */
Browser *router_deliver(Router *router, const TransportEvent *event, Micros now);

/* Call it, with a pause in between, for as long as the browser has a transfer target. */
void router_follow(Router *router, Browser *browser, Micros now);
