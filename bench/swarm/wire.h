/* How one squad of lean bots reaches the server. A squad is served all at once. */
#pragma once

#include "bench/swarm/lean_bot.h"
#include "support/address.h"

typedef struct Squad {
    Address address;
    LeanBot *bots;
    size_t count, capacity;
    Micros served_at;
    struct Transport *transport;
    struct Trust *trust;
    struct lws_context *web;
} Squad;

typedef struct Wire {
    bool (*open)(Squad *squad, Failure *failure);
    void (*dial)(Squad *squad, LeanBot *bot);
    /* Reads what has come, and sends what is due. It never waits. */
    void (*serve)(Squad *squad, Troop *troop);
    /* The bots leave, so that the server does not keep them for the grace time. */
    void (*close)(Squad *squad);
} Wire;

/* Encrypted ENet. A squad shares one socket, as the gateway's browsers do. */
extern const Wire NATIVE_WIRE;

/* freshet.v2, on a WebSocket for each bot. */
extern const Wire WEB_WIRE;
