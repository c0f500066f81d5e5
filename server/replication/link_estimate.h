/* The plain figures of a connection, from its acks: round trip, loss and throughput. */
#pragma once

#include "server/replication/link_model.h"

typedef struct LinkEstimate {
    uint64_t samples;
    Micros rtt, least_rtt;
    Micros delay;    /* The newest, one way, against the first. */
    Micros queueing; /* The part of that which neither the path nor the packet's size explains. */
    uint16_t clock_offset_ms;

    uint64_t outcomes;
    double loss, repeated_loss; /* The share of packets lost, and of those lost after another. */
    Fate last;

    /* Recent, with the older counting less. The reliable stream adds what it has had to resend. */
    double sent_bytes, delivered_bytes, resent_bytes, sending_seconds;
} LinkEstimate;

void link_estimate_on_fate(LinkEstimate *link, const Fate *fate);

/* Of the packet of the last fate. `arrival_ms` is on the client's clock. */
void link_estimate_on_ack(LinkEstimate *link, Micros rtt, uint16_t arrival_ms);

/* How likely a loss is after another. With few losses seen, it assumes that they come in runs. */
double link_loss_after_a_loss(const LinkEstimate *link);

/* The share of all bytes that were resent beyond what random loss, both ways, explains. A short
 * queue drops large reliable pieces and lets small sync packets through, so only this shows it. */
double link_unexplained_loss(const LinkEstimate *link);

/* In bytes a second, over about the last half second. */
double link_sent_rate(const LinkEstimate *link);
double link_delivered_rate(const LinkEstimate *link);
