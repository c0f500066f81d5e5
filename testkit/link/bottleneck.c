#include "testkit/link/bottleneck.h"

/* A bit a second for a microsecond is one microbit. */
static int64_t to_microbit(int64_t size_bytes) {
    return size_bytes * 8 * 1000000;
}

bool bottleneck_has_room(const Bottleneck *bottleneck, int64_t wire_bytes) {
    int64_t queued_bytes = bottleneck->queue.wire_bytes;
    return !queued_bytes || queued_bytes + wire_bytes <= bottleneck->limit_bytes;
}

Micros bottleneck_departure(const Bottleneck *bottleneck, Micros now) {
    const Parcel *front = bottleneck->queue.front;
    if (!front) return NEVER;
    int64_t left_microbit = to_microbit(front->wire_bytes) - bottleneck->sent_microbit;
    if (!bottleneck->bits_per_s || left_microbit <= 0) return now;
    return now + (left_microbit + bottleneck->bits_per_s - 1) / bottleneck->bits_per_s;
}

void bottleneck_run(Bottleneck *bottleneck, Micros elapsed) {
    if (!bottleneck->bits_per_s) return;
    int64_t full_microbit = to_microbit(bottleneck->bucket_bytes);
    Micros until_full = (full_microbit - bottleneck->sent_microbit) / bottleneck->bits_per_s;
    if (!bottleneck->queue.front && elapsed > until_full)
        bottleneck->sent_microbit = full_microbit;
    else
        bottleneck->sent_microbit += elapsed * bottleneck->bits_per_s;
}

Parcel *bottleneck_depart(Bottleneck *bottleneck) {
    Parcel *parcel = line_pop(&bottleneck->queue);
    /* The rest of the last microsecond goes to the next in line, which keeps fast links exact. */
    int64_t spare_microbit = bottleneck->sent_microbit - to_microbit(parcel->wire_bytes);
    if (!bottleneck->queue.front)
        spare_microbit = MIN(spare_microbit, to_microbit(bottleneck->bucket_bytes));
    bottleneck->sent_microbit = MAX(spare_microbit, 0);
    return parcel;
}

void bottleneck_charge(Bottleneck *bottleneck, int64_t wire_bytes) {
    if (bottleneck->queue.front) bottleneck->sent_microbit -= to_microbit(wire_bytes);
}
