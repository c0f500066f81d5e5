/* The server's side of its clients: all that lies between the socket and the simulation.
 *
 *     receiving.c       from the transport's events, by commands.c and login.c, to the inbox
 *     player_session.c  a player's link to its client, which outlives any one connection
 *     sending.c         from the worlds and the outboxes to the transport
 *
 * Nothing here calls the game. What the game is to hear of goes into the inbox. */
#pragma once

#include "protocol/security/certificate.h"
#include "server/accounts/admission.h"
#include "server/game/simulation.h"
#include "server/replication/send_schedule.h"
#include "server/sessions/address_limits.h"
#include "server/sessions/clocks.h"
#include "server/sessions/connection.h"
#include "server/sessions/player_session.h"
#include "server/sessions/tally.h"
#include "server/sessions/zone.h"

/* Zero means the default. */
typedef struct SessionsOptions {
    Address listen;
    const DatagramIo *io;
    CertificateOptions certificate;
    bool plaintext_from_anywhere;
    AddressLimitOptions limits;
    uint32_t connections_max;
    uint32_t view_entities_max;
    uint32_t sends_per_second;
    uint32_t client_kbit_per_s_max;
    Micros grace;
    bool requires_token; /* Then there is no open view. */
    Zone *zone;          /* NULL on a single server. */
} SessionsOptions;

/* Where one due connection's candidates lie among those of the tick. */
typedef struct CandidateRange {
    size_t first, count;
} CandidateRange;

typedef struct Sessions {
    SessionsOptions options;
    Simulation *sim;
    Accounts *accounts;
    const Clocks *clocks;

    Certificate *certificate;
    Transport *transport;
    AddressLimits limits;
    Buffer schema_message;

    ARRAY(Connection *) connections; /* In the order of the schedule. */
    ARRAY(Connection *) released;    /* Their login is answered, and they hold messages. */
    uint64_t connections_made;
    Decoder decoder;

    Replication replication;
    SendSchedule schedule;
    size_t prepared_count; /* Of the schedule's due connections, from the first. */
    Neighbors candidates;  /* What can_see has let through in this tick. */
    ARRAY(CandidateRange) candidate_ranges;

    Tally tally;
    Buffer scratch;
} Sessions;

/* Set the members up to `clocks`, and zero the rest, before this. Close it even after a failure. */
bool sessions_open(Sessions *sessions, Failure *failure);
void sessions_close(Sessions *sessions);

/* Reads the certificate again. After a failure the old one stays. */
bool sessions_reload_certificate(Sessions *sessions, Failure *failure);

/* Adds to the inbox what time alone brings about: the end of a grace time, or of held input. */
void sessions_check_deadlines(Sessions *sessions);
