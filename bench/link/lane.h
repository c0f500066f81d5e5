/* One direction of a link. It works only when asked: lane_advance replays what has happened since
 * the last call, and the other functions act at that moment. */
#pragma once

#include "bench/link/bulk.h"

typedef struct Lane {
    const LinkOptions *options;
    LinkDirection direction;
    Micros now;
    LinkConditions conditions;
    Micros conditions_until;

    Bottleneck bottleneck;
    Line in_order, held_back; /* Past the bottleneck. */
    Parcel *received;         /* Lent to the caller. */
    Bulk bulk;

    /* One source for each effect, so that turning one on leaves the others as they were. */
    Loss loss, retransmission_loss;
    Random jitter, reordering, duplication;
    LinkCounters counters;
} Lane;

void lane_init(Lane *lane, const LinkOptions *options, LinkDirection direction, Random *seeds);
void lane_free(Lane *lane);
void lane_reread_options(Lane *lane);
void lane_advance(Lane *lane, Micros now);
bool lane_is_full(const Lane *lane);
void lane_send(Lane *lane, Bytes payload);
bool lane_receive(Lane *lane, Bytes *payload);
Micros lane_next_arrival(const Lane *lane);
