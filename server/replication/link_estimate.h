/* What a connection's acks say about its link. Facts only; the pacer decides what to do. Zero has
 * measured nothing. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>
#include <stddef.h>

/* The newest packet of one ack, and what came between it and the ack before. */
typedef struct AckSample {
    Micros sent_at;
    Micros rtt;          /* Less the time that the ack was held. */
    uint16_t arrival_ms; /* On the client's clock. */
    Micros blind;        /* It may have arrived this much earlier. */
    size_t burst_bytes;
    bool alone;
    size_t sent_bytes, lost_bytes;
    size_t in_flight_bytes; /* Sent after it. */
} AckSample;

/* A minimum that forgets, because a path can get longer. */
typedef struct AgingMinimum {
    Micros current, previous, period_start;
} AgingMinimum;

typedef struct Arrival {
    Micros at; /* On the client's clock. */
    Micros queueing;
    uint64_t sent_bytes, delivered_bytes; /* Running totals. */
} Arrival;

enum {
    ARRIVALS_KEPT = 16
};

typedef struct LinkEstimate {
    uint64_t samples;
    Micros rtt, rtt_variation;
    Micros one_way; /* The newest, plus the unknown offset between the two clocks. */
    Micros jitter;
    AgingMinimum lowest_rtt, lowest_one_way;
    Arrival arrivals[ARRIVALS_KEPT];

    uint64_t outcomes;
    double loss, repeated_loss; /* The share of packets lost, and of those lost after another. */
    bool last_was_lost;
} LinkEstimate;

void link_estimate_on_outcome(LinkEstimate *link, bool arrived);

/* `sending_time` is how long the sample's burst would take on an empty link. */
void link_estimate_on_ack(LinkEstimate *link, const AckSample *sample, Micros sending_time,
                          Micros now);

/* Takes the newest sample as the delay of an empty link. */
void link_estimate_rebase(LinkEstimate *link, const AckSample *sample, Micros now);

Micros link_lowest_rtt(const LinkEstimate *link);

/* The least time spent queueing among the newest `samples`, which leaves jitter out. */
Micros link_queueing(const LinkEstimate *link, size_t samples);

/* In bytes a second at the client, over the last `window` or a little more. Zero when unknown. */
typedef struct Throughput {
    double sent, delivered;
} Throughput;

Throughput link_throughput(const LinkEstimate *link, Micros window);
