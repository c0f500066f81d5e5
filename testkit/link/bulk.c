#include "testkit/link/bulk.h"

#include <stdlib.h>

enum {
    PACKET_BYTES = LINK_SEGMENT_BYTES + LINK_SEGMENT_HEADER_BYTES,
    WINDOW_PACKETS_INITIAL = 10,
    WINDOW_PACKETS_MIN = 2,
    WINDOW_PACKETS_MAX = 4096
};

void bulk_send(Bulk *bulk, Bottleneck *bottleneck) {
    if (bulk->window_packets == 0) bulk->window_packets = WINDOW_PACKETS_INITIAL;
    for (; bulk->in_flight_packets + 1 <= bulk->window_packets; bulk->in_flight_packets++) {
        /* A drop goes through the queue as a gap of no size, because the sender learns of it only
         * when the packets around it have arrived. */
        bool fits = bottleneck_has_room(bottleneck, PACKET_BYTES);
        Parcel *parcel = parcel_create((Bytes){0}, fits ? PACKET_BYTES : 0);
        parcel->bulk = true;
        parcel->lost = !fits;
        line_push(&bottleneck->queue, parcel);
    }
}

void bulk_on_departure(Bulk *bulk, Parcel *parcel, const LinkConditions *conditions, Micros now) {
    if (loss_strikes(&bulk->loss, conditions->loss_percent, 0)) parcel->lost = true;
    parcel->due = now + from_seconds(MAX(conditions->rtt_ms, 1) / 1e3);
    line_push(&bulk->feedback, parcel);
}

void bulk_on_feedback(Bulk *bulk) {
    Parcel *parcel = line_pop(&bulk->feedback);
    bulk->in_flight_packets--;
    if (bulk->recovery_packets) {
        bulk->recovery_packets--;
    } else if (parcel->lost) {
        bulk->window_packets /= 2;
        bulk->recovery_packets = bulk->in_flight_packets;
        bulk->past_slow_start = true;
    } else {
        bulk->window_packets += bulk->past_slow_start ? 1 / bulk->window_packets : 1;
    }
    bulk->window_packets = CLAMP(bulk->window_packets, WINDOW_PACKETS_MIN, WINDOW_PACKETS_MAX);
    free(parcel);
}
