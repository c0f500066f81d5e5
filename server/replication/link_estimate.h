/* What a connection's acks say about its link: least delay, queueing, delivery rate and loss. These
 * are facts, and the pacer decides what to do about them. Zero has measured nothing. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>
#include <stddef.h>

/* The newest packet of one ack. Bytes are those on the wire, of every kind of traffic. */
typedef struct AckSample {
    Micros sent_at;
    Micros rtt;             /* Less the time that the ack was held. */
    uint16_t arrival_ms;    /* On the client's clock. */
    Micros blind;           /* It may have arrived this much earlier. */
    size_t burst_bytes;     /* Itself, and what was sent together with it. */
    size_t sent_bytes;      /* Since the packet of the ack before, up to and including this one. */
    size_t lost_bytes;      /* Of those. */
    size_t in_flight_bytes; /* Sent after it. */
} AckSample;

typedef struct Arrival {
    Micros at;    /* On the client's clock. */
    Micros delay; /* One way, plus the unknown offset between the two clocks. */
    uint32_t burst_bytes, sent_bytes, lost_bytes;
} Arrival;

enum {
    ARRIVALS_KEPT = 16
};

typedef struct LinkEstimate {
    uint64_t samples;
    Arrival arrivals[ARRIVALS_KEPT];
    Arrival quickest;
    Micros rtt, least_rtt, jitter;

    /* The newest one-way delay, less the quickest's and the time that its size explains. It ignores
     * a full uplink, and is negative if the link is faster than we think. */
    Micros queueing;

    uint64_t outcomes;
    double loss, repeated_loss; /* The share of packets lost, and of those lost after another. */
    bool last_was_lost;
} LinkEstimate;

void link_estimate_on_outcome(LinkEstimate *link, bool arrived);

/* `rate` is the best guess at the link's, in bytes a second, as are all rates here. */
void link_estimate_on_ack(LinkEstimate *link, const AckSample *sample, double rate);

/* The newest delay is not of our making, so queueing counts from there. */
void link_estimate_accept_delay(LinkEstimate *link);

/* The queueing that noise and jitter could explain. */
Micros link_slack(const LinkEstimate *link);

/* How likely a loss is after another. With few losses seen, it assumes that they come in runs. */
double link_loss_after_a_loss(const LinkEstimate *link);

/* A larger burst takes longer to arrive. This is the rate that the difference between the last two
 * shows, or 0 if they were too much alike. */
double link_rate_by_size(const LinkEstimate *link);

/* As seen at the client, between the newest `acks` or in about the last second. */
typedef struct Throughput {
    double sent, delivered;
    double passed; /* By the bottleneck, which is more than delivered where loss comes after it. */
} Throughput;

Throughput link_throughput(const LinkEstimate *link, size_t acks);
