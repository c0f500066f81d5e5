/* Counters that wrap, and how to compare them. */
#pragma once

#include "support/clock.h"

#include <freshet/value.h>

typedef uint32_t Tick;
typedef uint16_t Sequence;

enum {
    TICKS_PER_SECOND = FRESHET_TICKS_PER_SECOND
};

/* Negative when `later` is in fact the earlier one. */
static inline int32_t ticks_since(Tick later, Tick earlier) {
    return (int32_t)(later - earlier);
}

static inline int sequence_distance(Sequence later, Sequence earlier) {
    return (int16_t)(Sequence)(later - earlier);
}

static inline Micros ticks_duration(int64_t ticks) {
    return ticks * SECONDS(1) / TICKS_PER_SECOND;
}

static inline double ticks_in(Micros duration) {
    return to_seconds(duration) * TICKS_PER_SECOND;
}
