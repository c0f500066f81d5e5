/* Inside a FreshetClient: a session, and the connections that carry it. */
#pragma once

#include "native-client/credentials.h"
#include "native-client/dialer.h"
#include "native-client/session/session.h"
#include "support/random.h"

struct FreshetClient {
    Session *session;
    Credentials *credentials;
    bool has_credentials; /* They are loaded. Nothing is dialled before. */
    Transport *transport;
    HostPort server;
    bool persistent;
    bool expects_key;
    bool away;       /* It dials the session's target, and not `server`. */
    bool recovering; /* From a break until it has all that it had before. */

    Dialer dialer;
    Micros dial_at; /* NEVER while an attempt or a connection is under way. */
    Micros backoff, interrupted_at;
    Random jitter;

    const Micros *simulated_now;
    void (*inspect)(TransportEvent *event); /* For measuring: sees what the session is given. */
    Micros now;             /* As of the last poll, so that one frame is drawn at one instant. */
    Micros unwatched_since; /* Of the socket. */
    FreshetView view;
    FreshetStats stats;
};

/* A client on a simulated network, whose clock is `*now`. It has no default storage. */
FreshetClient *client_create_simulated(const FreshetClientOptions *options, const DatagramIo *io,
                                       const Micros *now);
