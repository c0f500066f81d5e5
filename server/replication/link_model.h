/* What a link could be, given all that has been sent over it and what became of that.
 *
 * A link is a fixed delay, some noise, some random loss, and a bottleneck with a queue. The model
 * holds candidates for it at every rate. Each replays our packets through its own queue and so
 * predicts their delays and losses, and its weight follows how well it does (Bayes's rule). A rate
 * that the link does not have predicts a queue that never comes, or misses one that does. All rates
 * far above what we send predict the same, and stay equally likely. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>
#include <stddef.h>

/* One packet whose fate an ack has told. Bytes are those on the wire, of every kind of traffic. */
typedef struct Fate {
    Micros sent_at;
    uint32_t earlier_bytes;  /* Sent since the packet before, and not together with this. */
    uint32_t together_bytes; /* Sent just ahead of it. */
    uint32_t own_bytes;
    bool arrived;
} Fate;

typedef enum QueueKind {
    QUEUE_OURS,    /* Only our packets wait there. */
    QUEUE_SHARED,  /* Other senders add a delay that wanders. */
    QUEUE_POLICED, /* It delays nothing, and drops what its bucket of tokens cannot pay for. */
    QUEUE_KINDS
} QueueKind;

/* Recent packets, of which the older count less. */
typedef struct LossCount {
    float lost, seen;
} LossCount;

/* Times are in seconds. */
typedef struct Candidate {
    float weight;
    float byte_time;       /* The inverse of its rate, which it refines while its queue is busy. */
    float base, others;    /* One-way delay: of the path, and from other senders. */
    float waited, backlog; /* Of the last packet: until the bottleneck took it, and let it go. */
    float lean_backlog;    /* The same, if packets lost at the brim were dropped by the queue. */
    float brim_bytes;      /* The most that its queue has been seen to hold. */
    LossCount below_brim, at_brim;
} Candidate;

typedef struct LinkModel {
    Candidate *all; /* By rate, then by kind. NULL while the model rests. */
    Candidate best;
    QueueKind best_kind;
    float rate_step;                      /* The ratio between neighbouring rates. */
    float variance[QUEUE_KINDS];          /* Of each kind's errors, in seconds squared. */
    uint64_t delays;                      /* How many it has been told. */
    float least_delay, least_delay_bytes; /* Of the quickest packet. */
    Fate last;
    Micros last_measured_at; /* When the last packet that had a delay was sent. */
} LinkModel;

/* It starts at rest. Rates are in bytes a second. `rtt` says how much jitter to expect at first. */
LinkModel link_model_create(double rate_max, Micros rtt);

/* The newest fate is that of a packet that arrived, with a one-way delay (plus any constant) from
 * `delay - blind` to `delay`. `sent_rate` is what we have been sending lately. */
typedef struct Observation {
    const Fate *fates;
    size_t count;
    Micros delay, blind;
    double sent_rate;
    bool has_resent; /* The reliable stream has been losing more than the link does by chance. */
} Observation;

/* While the model rests, it only follows the base delay and the noise. */
void link_model_observe(LinkModel *model, const Observation *seen);

/* How much longer the newest packet took than it would have with no queue. */
Micros link_model_queueing(const LinkModel *model, const Observation *seen);
Micros link_model_noise(const LinkModel *model);

/* Most links have room to spare most of the time, and then the candidates are not worth their time
 * or memory. Waking makes them anew, knowing that the link has carried `tested_rate`. */
void link_model_rest(LinkModel *model);
void link_model_wake(LinkModel *model, double tested_rate);

/* The rest need a model that is awake. */

/* The candidate that `share` of the belief is at or below. */
const Candidate *link_model_quantile(const LinkModel *model, double share, QueueKind *kind);

/* Just under a rate that is certain, and further past each rate the less likely the link is to be
 * that slow. `boldness` is the excess, as a share, that is worth one chance in three of that. */
double link_model_safe_rate(const LinkModel *model, double boldness);
