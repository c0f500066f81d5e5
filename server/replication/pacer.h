/* Finds the rate that one client's link can carry, from its acks alone, and hands out that budget.
 *
 * Queueing delay is the signal, and random loss is not. While there is no queue and the budget is
 * what holds us back, the rate grows. When a queue shows, the rate drops to just under what got
 * through, and sending pauses until the queue has gone. docs/architecture.md has the reasons.
 */
#pragma once

#include "server/replication/link_estimate.h"

typedef struct LossTest {
    double rate_before;
    uint64_t verdict_at_sample; /* 0 when none is running. */
    Micros resting_until;
} LossTest;

typedef struct Pacer {
    LinkEstimate link;
    Micros send_interval;
    double rate_max;
    double rate;   /* Bytes a second on the wire. */
    double tokens; /* Bytes. Negative is a debt, which is paid by waiting. */
    Micros refilled_at, grown_at, held_back_at;

    Micros cut_at;      /* LONG_AGO until the first queue. */
    double calm_rounds; /* Without a queue. */
    unsigned cuts_in_a_row;
    Micros paused_until, drained_by;
    double rate_before_cuts, rate_before_last_cut;
    LossTest loss_test;
    Micros hurried_until; /* Acks are wanted promptly until then. */
    Micros relaxed_interval;
    bool starts_in_haste; /* A player waits for the first state, so it is repeated until an ack. */

    /* Set from outside, these replace the search. The benchmark's baselines use them. */
    double pinned_rate;
    unsigned pinned_copies;
} Pacer;

typedef struct Demand {
    size_t due_bytes;
    size_t header_bytes; /* What a packet costs before its first record. */
    size_t in_flight_bytes, in_flight_packets;
} Demand;

typedef struct Budget {
    size_t due_bytes;   /* For packets with something new. It may run ahead of the rate. */
    size_t spare_bytes; /* Up to this, packets may also carry repeats. */
} Budget;

Pacer pacer_create(Micros send_interval, double rate_max, Micros now);
Budget pacer_budget(Pacer *pacer, const Demand *demand, Micros now);
void pacer_spend(Pacer *pacer, size_t wire_bytes);

/* Commands never wait for the budget; state makes up for them afterwards. */
void pacer_spend_on_commands(Pacer *pacer, size_t wire_bytes);

/* It is waiting for a queue to empty, so only commands should go. */
bool pacer_is_pausing(const Pacer *pacer, Micros now);

/* There was more to send than the budget allowed. */
void pacer_held_back(Pacer *pacer, Micros now);
void pacer_on_ack(Pacer *pacer, const AckSample *sample, Micros now);

/* How many packets in a row should carry a record, given the loss. */
unsigned pacer_copies(const Pacer *pacer);
unsigned copies_for_loss(double loss, double loss_after_a_loss);

/* Reading acks is a third of a server's work, and a clean link with room to spare teaches nothing.
 * So the client may hold its acks for longer, until the pacer or its owner has a reason to hurry.
 */
void pacer_hurry_acks(Pacer *pacer, Micros now);
Micros pacer_ack_interval(const Pacer *pacer, Micros now);

/* How long an ack can take before its absence means something. */
Micros pacer_ack_timeout(const Pacer *pacer, Micros now);
