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
    bool alone;        /* Nothing of ours was ahead of it. */
    bool after_outage; /* A long run of packets before it was lost. */
    size_t sent_bytes, lost_bytes;
    size_t in_flight_bytes; /* Sent after it. */
} AckSample;

/* The least delay seen, and the size of the burst that saw it. */
typedef struct Floor {
    Micros delay;
    size_t burst_bytes;
} Floor;

/* One that forgets, because a path can get longer. */
typedef struct AgingFloor {
    Floor current, previous;
    Micros period_start;
    Floor raised; /* Until `raised_until`, lower samples do not bring the floor below this. */
    Micros raised_until;
} AgingFloor;

typedef struct Arrival {
    Micros at;                            /* On the client's clock. */
    Micros excess;                        /* Over the floor. */
    Micros queueing;                      /* The part of that which its size does not explain. */
    uint64_t sent_bytes, delivered_bytes; /* Running totals. */
    double lost_share;                    /* Since the arrival before. */
} Arrival;

enum {
    ARRIVALS_KEPT = 16
};

typedef struct LinkEstimate {
    uint64_t samples;
    Micros rtt, rtt_variation;
    Micros one_way; /* The newest, plus the unknown offset between the two clocks. */
    Micros last_step, jitter;
    AgingFloor lowest_rtt, lowest_one_way;
    Arrival arrivals[ARRIVALS_KEPT];
    uint64_t samples_since_gap;

    uint64_t outcomes;
    double loss, repeated_loss; /* The share of packets lost, and of those lost after another. */
    bool last_was_lost;
} LinkEstimate;

void link_estimate_on_outcome(LinkEstimate *link, bool arrived);

/* `rate` is the best guess at the link's, in bytes a second. */
void link_estimate_on_ack(LinkEstimate *link, const AckSample *sample, double rate, Micros now);

/* The newest sample's delay is not of our making. Takes it as the floor for a while. */
void link_estimate_raise_floor(LinkEstimate *link, const AckSample *sample, Micros now);

Micros link_lowest_rtt(const LinkEstimate *link);

/* The least time spent queueing among the newest `samples`, which leaves jitter out. */
Micros link_queueing(const LinkEstimate *link, size_t samples);

/* The newest sample's delay over the floor, whatever the reason. */
Micros link_excess(const LinkEstimate *link);

/* The share lost, with each recent ack counting the same, so that one burst counts little. */
double link_steady_loss(const LinkEstimate *link);

/* In bytes a second at the client, over the last `window` or a little more. Zero when unknown. */
typedef struct Throughput {
    double sent, delivered;
} Throughput;

Throughput link_throughput(const LinkEstimate *link, Micros window);

/* The same, going back only as far as each packet had queued for more than `queueing`. */
Throughput link_busy_throughput(const LinkEstimate *link, Micros window, Micros queueing);
