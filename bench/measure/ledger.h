/* Update delay: for each change of an entity, the time from the tick that made it until an observer
 * holds that state or a newer one. Both sides are written down as they happen and matched at the
 * end, in any order. Zero is an empty ledger. */
#pragma once

#include "bench/measure/samples.h"
#include "protocol/ticks.h"
#include "support/numbers.h"

/* When the server's ticks fell, on the clock of whoever measures. */
typedef struct Timeline {
    Tick tick;
    Micros tick_at;    /* When that tick was due. */
    Micros start, end; /* Of the run. */
    uint32_t tick_rate;
} Timeline;

static inline Micros timeline_time_of(const Timeline *timeline, Tick tick) {
    return timeline->tick_at +
           ticks_duration(ticks_since(tick, timeline->tick), timeline->tick_rate);
}

/* No packet comes before its tick, so the one that implies the earliest clock is the nearest. */
static inline void timeline_on_packet(Timeline *timeline, Tick tick, uint32_t tick_rate,
                                      Micros now) {
    timeline->tick_rate = tick_rate;
    if (timeline->tick_at && now >= timeline_time_of(timeline, tick)) return;
    timeline->tick = tick;
    timeline->tick_at = now;
}

static inline void timeline_add_delay(const Timeline *timeline, Samples *delays_ms, Micros from,
                                      Micros to) {
    samples_add(delays_ms, to_seconds(from - timeline->start), to_millis(MAX(to - from, 0)));
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define SORT(array, compare)                                                                       \
    (ARRAY_RESERVE(array, 1), qsort((array).items, (array).count, sizeof *(array).items, compare))

typedef struct LedgerEntry {
    uint64_t entity;
    Tick tick;
    Micros held_at; /* Of a hold. */
} LedgerEntry;

typedef struct Ledger {
    ARRAY(LedgerEntry) changes, holds;
} Ledger;

void ledger_on_change(Ledger *ledger, uint64_t entity, Tick tick);

/* The observer now has all that happened to the entity up to `tick`, or knows that it is gone. */
void ledger_on_hold(Ledger *ledger, uint64_t entity, Tick tick, Micros now);

/* Adds each change's delay in ms. One that never arrived counts until the end of the run. */
void ledger_delays(Ledger *ledger, const Timeline *timeline, Samples *delays_ms);

/* Jain's index of the holds since `from`, over the entities that changed since then. */
double ledger_fairness(Ledger *ledger, const Timeline *timeline, Micros from);
void ledger_free(Ledger *ledger);
