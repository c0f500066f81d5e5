/* A queue that drains at a rate. The rate may change while a packet is half sent, so departures are
 * worked out one at a time, in integers so that rounding never depends on who asks when. */
#pragma once

#include "testkit/link/parcel.h"

typedef struct Bottleneck {
    Line queue;            /* Its front is being sent. */
    int64_t bits_per_s;    /* 0 is unlimited. */
    int64_t limit_bytes;   /* Of the queue. */
    int64_t bucket_bytes;  /* How far `sent_microbit` may run ahead while the queue is empty. */
    int64_t sent_microbit; /* Of the front; below 0 while paying for a retransmission. */
} Bottleneck;

/* An empty queue takes a packet of any size. */
bool bottleneck_has_room(const Bottleneck *bottleneck, int64_t wire_bytes);

/* When the front will have been sent if the rate holds, or NEVER. */
Micros bottleneck_departure(const Bottleneck *bottleneck, Micros now);

/* Time may pass up to the next departure, and no further. */
void bottleneck_run(Bottleneck *bottleneck, Micros elapsed);
Parcel *bottleneck_depart(Bottleneck *bottleneck);

/* Spends the time that these bytes would take, before anything that is queued. */
void bottleneck_charge(Bottleneck *bottleneck, int64_t wire_bytes);
