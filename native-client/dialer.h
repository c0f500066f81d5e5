/* One attempt to reach a server: looks its name up, and dials its addresses a moment apart until
 * one of them completes a handshake. Zero is idle. */
#pragma once

#include "native-client/resolver.h"
#include "protocol/transport/transport.h"

typedef struct DialTarget {
    const HostPort *server;
    struct Trust *trust; /* NULL uses the transport's. */
    bool in_haste;
} DialTarget;

typedef struct Dialer {
    DialTarget target;
    Resolver *resolver; /* NULL when idle. */
    Peer *peers[ADDRESSES_MAX];
    size_t dialled, under_way;
    Micros started_at, next_dial_at;
    Address last_reached; /* It goes first, since the player may be waiting there. */
    char code[32];        /* With `reason`, why the attempt failed. */
    Failure reason;
} Dialer;

void dialer_start(Dialer *dialer, const DialTarget *target, Micros now);
void dialer_stop(Dialer *dialer);

/* Returns false, once, when the attempt has failed. */
bool dialer_update(Dialer *dialer, Transport *transport, Micros now);

/* Give it every event. Returns true for one that concerns only the dialer. */
bool dialer_absorb(Dialer *dialer, const TransportEvent *event);
