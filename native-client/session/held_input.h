/* What the player holds down, and when to send it. Zero holds nothing.
 *
 * Changes go 33 ms apart, and the newest wins. That would swallow a short press, so an edge (a
 * member that leaves zero or returns to it) is never merged with its opposite. */
#pragma once

#include "protocol/sync/packet.h"
#include "protocol/transport/transport.h"
#include "support/rate_limit.h"

enum {
    INPUT_EDGES_MAX = 5
};

typedef struct SentInput {
    uint32_t number, commands_before;
    FreshetValue value;
    Micros first_sent_at;
} SentInput;

typedef struct HeldInput {
    FreshetValue wanted;
    SentInput current;
    SentInput edges[INPUT_EDGES_MAX]; /* The newest unconfirmed inputs that had one. */
    size_t edge_count;
    uint32_t confirmed_number, streamed_number;
    bool expired; /* The server has let go of `current`. */
    Micros sent_at, unconfirmed_since;
    RateLimit early_sends;
} HeldInput;

/* Inputs are numbered afresh on each connection. What is wanted stays. */
void held_input_restart(HeldInput *input);
void held_input_free(HeldInput *input);

/* Whether what is wanted must go at once, because `next` would undo an edge in it. */
bool held_input_must_precede(HeldInput *input, FreshetValue next, Micros now);

/* Whether what is wanted must go at once, because it has a new press. */
bool held_input_is_urgent(HeldInput *input, Micros now);

/* Makes what is wanted the current input. Returns false if the server needs no new one. */
bool held_input_advance(HeldInput *input, uint32_t commands_before, Micros now);

void held_input_on_echo(HeldInput *input, const Echo *echo, Micros now);

/* NEVER when the server knows that nothing is held. */
Micros held_input_due_at(const HeldInput *input);
void held_input_send(HeldInput *input, Peer *peer, Buffer *scratch, Micros now);

/* Puts what is unconfirmed on the command stream, so that no later command overtakes it. */
void held_input_stream(HeldInput *input, Peer *peer, Buffer *scratch, Micros now);
