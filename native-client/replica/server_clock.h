/* Clock sync: which of the server's ticks it is, judged from when its packets arrive. */
#pragma once

#include "protocol/ticks.h"

#include <math.h>

/* A tick with a fraction, which does not wrap. */
typedef double Moment;

static inline Tick moment_tick(Moment moment) {
    return (Tick)(int64_t)floor(moment);
}

static inline double moment_fraction(Moment moment) {
    return moment - floor(moment);
}

/* The moment of `tick` that is nearest to `near`. */
static inline Moment moment_of(Tick tick, Moment near) {
    return floor(near) + ticks_since(tick, moment_tick(near));
}

/* Zero is a clock that has seen nothing. Offsets are server ticks less local ones. */
typedef struct ServerClock {
    bool running;
    uint32_t tick_rate;
    double best_offsets[2]; /* The least delayed packet of this period and of the last. */
    Micros period_start;
    double offset, lead_ticks; /* These follow their targets slowly, so that time never jerks. */
    Micros rtt, read_at;
} ServerClock;

typedef struct ClockReading {
    Moment arriving; /* A packet that came now by the fastest path would carry this. */
    Moment present;  /* A command sent now would be applied at this. */
} ClockReading;

void server_clock_on_packet(ServerClock *clock, Tick tick, uint32_t tick_rate, Micros now);
ClockReading server_clock_read(ServerClock *clock, Micros now);
