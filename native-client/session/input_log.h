/* The changes of input that the server may lack, and when to send them. Zero holds nothing.
 *
 * An edge (a member that leaves zero or returns to it) is logged at once, so no press is lost.
 * Other changes are thinned to what the uplink carries, and the newest wins. */
#pragma once

#include "protocol/sync/input.h"
#include "protocol/transport/transport.h"
#include "support/memory.h"
#include "support/rate_limit.h"

typedef struct LoggedInput {
    InputChange change;
    Micros logged_at;
    Micros first_sent_at; /* NEVER until it is sent on this connection. */
    Micros lead;          /* The clock's, when it was stamped. */
} LoggedInput;

typedef struct InputLog {
    const FreshetSchema *schema;
    FreshetValue wanted, zero;
    LoggedInput newest;
    ARRAY(LoggedInput) unreceived;
    uint32_t streamed;
    bool was_released; /* The server has let go of the newest. */
    bool has_unsent_edge;
    RateLimit edges;

    /* The pace, which starts afresh with each connection. */
    Micros interval, sent_at, next_send_at;
    Micros quickest_answer, queueing, slowing;
} InputLog;

/* For a player whose changes the server numbers afresh. What is wanted stays. */
void input_log_restart(InputLog *log, const FreshetSchema *schema);

/* For the same player on a new connection. */
void input_log_resume(InputLog *log);
void input_log_free(InputLog *log);

/* Whether what is wanted is to be logged now. `is_forced` ignores the pace. */
bool input_log_is_due(InputLog *log, bool is_forced, Micros now);

/* Logs what is wanted. `next` gives its tick and its count of commands. */
const InputChange *input_log_add(InputLog *log, InputChange next, Micros lead, Micros now);

/* `is_released` says that the server holds no input, and has none waiting. Returns the lead of the
 * oldest change that this confirms, or 0 if it confirms none. */
Micros input_log_confirm(InputLog *log, uint32_t received, bool is_released, Micros now);

/* NEVER when there is nothing to log, or when the server knows that nothing is held. */
Micros input_log_adds_at(const InputLog *log);
Micros input_log_sends_at(const InputLog *log);
void input_log_send(InputLog *log, Peer *peer, Buffer *scratch, Micros now);

/* Puts what is not received on the command stream, so that no later command overtakes it. */
void input_log_stream(InputLog *log, Peer *peer, Buffer *scratch, Micros now);

/* How long a change may take to leave, with enough repeats to outlast this share of loss. */
Micros input_log_sending_time(const InputLog *log, double loss);
