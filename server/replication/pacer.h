/* Decides how fast to send to one client, from its acks alone. It counts every byte alike, holds no
 * socket and reads no clock. docs/architecture.md has the reasons.
 *
 * After each ack it asks the model of the link for a safe rate, and pauses for as long as the model
 * believes that our own bytes are still queued. */
#pragma once

#include "server/replication/link_estimate.h"

typedef struct AckSample {
    const Fate *fates; /* Oldest first. The last is the newest packet that arrived. */
    size_t count;
    Micros rtt;             /* Less the time that the ack was held. */
    uint16_t arrival_ms;    /* On the client's clock. */
    Micros blind;           /* It may have arrived this much earlier. */
    size_t in_flight_bytes; /* Sent after it. */
} AckSample;

typedef struct Pacer {
    LinkEstimate link;
    LinkModel model;
    double rate, rate_max, ceiling; /* Bytes a second on the wire. */
    Micros paused_until;
    bool is_full; /* We use most of what the link probably has. */

    size_t burst_bytes; /* All that left at `sent_at`. */
    Micros sent_at, held_back_at, acked_at, doubted_at;
    Micros ack_wait; /* How long an ack usually takes beyond the round trip. */
    Micros hurried_until, relaxed_interval;

    /* Set from outside, these replace the search. The benchmark's baselines use them. */
    double pinned_rate;
    unsigned pinned_copies;
} Pacer;

/* `rtt` is the least of the handshake, or 0 if that did not cross the link. */
Pacer pacer_create(double rate_max, Micros rtt, Micros now);
void pacer_free(Pacer *pacer);

/* What may be sent now, in bytes a second: nothing in a pause, and less and less while acks are
 * overdue. `unacked_since` is when the oldest packet in flight was sent, or NEVER. */
double pacer_allowed_rate(const Pacer *pacer, Micros unacked_since, Micros now);

/* Returns the bytes that have left at the same moment, ahead of these. */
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

/* Whether what is unacknowledged should go again in the next tick, on a link with room to spare.
 * The repeats of a lone change need packets of their own in any case. And while an ack is late, a
 * run of loss may be ending at any moment. */
bool pacer_repeats_at_once(const Pacer *pacer, bool is_lone_change, Micros unacked_since,
                           Micros now);

/* How long an ack can take before its absence means something. */
Micros pacer_ack_timeout(const Pacer *pacer, Micros now);
