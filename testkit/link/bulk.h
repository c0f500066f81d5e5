/* An endless download, paced like TCP Reno: it fills the queue until a packet is lost, halves its
 * window and does it again. */
#pragma once

#include "testkit/link/bottleneck.h"
#include "testkit/link/link.h"
#include "testkit/link/loss.h"

/* Zero is a transfer that has not started. */
typedef struct Bulk {
    Line feedback; /* Packets whose fate the sender has yet to hear. */
    Loss loss;
    double window_packets;
    uint32_t in_flight_packets;
    uint32_t recovery_packets; /* Those sent before the last halving, which cannot cause another. */
    bool past_slow_start;
} Bulk;

void bulk_send(Bulk *bulk, Bottleneck *bottleneck);
void bulk_on_departure(Bulk *bulk, Parcel *parcel, const LinkConditions *conditions, Micros now);

/* Call it when `feedback` is due. */
void bulk_on_feedback(Bulk *bulk);
