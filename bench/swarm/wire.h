/* How one squad of lean bots reaches the server. A squad is served all at once. */
#pragma once

#include "bench/swarm/lean_bot.h"
#include "support/address.h"

typedef struct Wire {
    /* Returns the squad's state, or NULL after a failure. */
    void *(*open)(Address address, size_t bots_max, Failure *failure);
    void (*dial)(void *squad, LeanBot *bot, Micros now);
    /* Reads what has come, and sends what is due. It never waits. */
    void (*serve)(void *squad, LeanBot *bots, size_t count, Micros now, Micros blind);
    /* The bots leave, so that the server does not keep them for the grace time. */
    void (*close)(void *squad, LeanBot *bots, size_t count);
} Wire;

/* Encrypted ENet. A squad shares one socket, as the gateway's browsers do. */
extern const Wire NATIVE_WIRE;

/* freshet.v1, on a WebSocket for each bot. */
extern const Wire WEB_WIRE;
