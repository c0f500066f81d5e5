/* Gives each browser a connection: to one of the listed servers at first, and then to wherever a
 * transfer leads. */
#pragma once

#include "gateway/browser.h"
#include "gateway/look_ups.h"
#include "gateway/servers.h"

typedef struct Switchboard {
    Transport *transport;
    Servers servers;
    LookUps look_ups;
} Switchboard;

/* Call switchboard_close even after a failure. */
bool switchboard_open(Switchboard *board, const ServerOptions *options, Failure *failure);
void switchboard_close(Switchboard *board);

/* For a new browser. False when there is no peer left. The peer's data is the browser. */
bool switchboard_connect(Switchboard *board, Browser *browser, Micros now);

/* Hands over the transport's event, and returns the browser that it was for, or NULL. */
Browser *switchboard_deliver(Switchboard *board, const TransportEvent *event, Micros now);

/* Call it, with a pause in between, for as long as the browser has a course. */
void switchboard_follow(Switchboard *board, Browser *browser, Micros now);
