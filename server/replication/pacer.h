/* Finds the rate that one client's link can carry, from its acks alone. It counts every byte alike,
 * holds no socket and reads no clock. docs/architecture.md has the reasons.
 *
 *                 evidence of a queue
 *     cruising  ----------------------->  draining: pause, and take the rate that got through
 *     grows while  <--------------------  the first packet after the pause is acknowledged
 *     held back                           (if the delay has stayed, it was not ours: undo the cut)
 */
#pragma once

#include "server/replication/link_estimate.h"

/* Signs that the link is full, summed over acks. Each calm ack takes some away. */
typedef struct Evidence {
    double of_queueing, of_loss;
    size_t acks;       /* Since there was none. */
    double usual_loss; /* The share of acks that report a loss while there is no queue. */
} Evidence;

typedef struct Drain {
    Micros began_at, ends_at;
    Micros queueing; /* Of the last packet from before it. */
    double rate_before, calm_rounds_before;
    double depth; /* The deepest cut that the evidence justifies, as a divisor. */
    bool was_held_back;
} Drain;

typedef struct Pacer {
    LinkEstimate link;
    double rate, rate_max; /* Bytes a second on the wire. */
    Evidence evidence;
    bool is_draining;
    Drain drain;

    double found_rate;  /* By the last drain, or 0. */
    Micros hold_time;   /* How long it stays there, which grows each time that it is found again. */
    double calm_rounds; /* Since that hold ended; negative during it. */

    double burst_bytes;
    Micros sent_at, held_back_at, acked_at;
    Micros ack_wait; /* How long an ack usually takes beyond the round trip. */
    Micros hurried_until, relaxed_interval;

    /* Set from outside, these replace the search. The benchmark's baselines use them. */
    double pinned_rate;
    unsigned pinned_copies;
} Pacer;

/* `rtt` is the least of the handshake, or 0 if that did not cross the link. */
Pacer pacer_create(double rate_max, Micros rtt, Micros now);

/* What may be sent now, in bytes a second: nothing in a pause, and less and less while acks are
 * overdue. `unacked_since` is when the oldest packet in flight was sent, or NEVER. */
double pacer_allowed_rate(const Pacer *pacer, Micros unacked_since, Micros now);

/* Returns the burst that these bytes end, for their AckSample. */
size_t pacer_on_sent(Pacer *pacer, size_t wire_bytes, Micros now);

/* There was more to send than the rate allowed. */
void pacer_on_held_back(Pacer *pacer, Micros now);
void pacer_on_ack(Pacer *pacer, const AckSample *sample, Micros unacked_since, Micros now);

/* How many packets in a row should carry a record, given the loss. */
unsigned pacer_copies(const Pacer *pacer);
unsigned copies_for_loss(double loss, double loss_after_a_loss);

/* Repeats are only a precaution, so they may not leap to a rate that has never been tried. */
double pacer_rate_with_repeats(const Pacer *pacer);

/* Where little is lost, they are not worth the queue that a probe past a known limit makes. */
bool pacer_grows_for_repeats(const Pacer *pacer);

/* Reading acks is a third of a server's work, and a clean link with room to spare teaches nothing.
 * So the client may hold its acks for longer, until the pacer or its owner has a reason to hurry.
 */
void pacer_hurry_acks(Pacer *pacer, Micros now);
Micros pacer_ack_interval(const Pacer *pacer, Micros now);

/* How long an ack can take before its absence means something. */
Micros pacer_ack_timeout(const Pacer *pacer, Micros now);
