/* Counters that wrap, and how to compare them. */
#pragma once

#include "support/clock.h"

#include <freshet/value.h>

typedef uint32_t Tick;
typedef uint16_t Sequence;

enum {
    TICK_RATE_MIN = 10,
    TICK_RATE_MAX = 240
};

/* Negative when `later` is in fact the earlier one. */
static inline int32_t ticks_since(Tick later, Tick earlier) {
    return (int32_t)(later - earlier);
}

static inline int sequence_distance(Sequence later, Sequence earlier) {
    return (int16_t)(Sequence)(later - earlier);
}

static inline Micros ticks_duration(int64_t ticks, uint32_t tick_rate) {
    return ticks * SECONDS(1) / tick_rate;
}

static inline double ticks_in(Micros duration, uint32_t tick_rate) {
    return to_seconds(duration) * tick_rate;
}

/* Rounded down, but one at least. */
static inline uint32_t whole_ticks_in(Micros duration, uint32_t tick_rate) {
    uint32_t ticks = (uint32_t)(duration * tick_rate / SECONDS(1));
    return ticks ? ticks : 1;
}
