/* Clock sync: which of the server's ticks it is, judged from when its packets arrive. */
#pragma once

#include "native-client/replica/peaks.h"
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
    Micros period_start, read_at;

    /* What the link needs. The session sets the first three. */
    Micros rtt;
    Micros sending_time; /* With input_per_tick: how long a change may take to get through. */
    Micros fixed_delay;  /* The program's choice, or 0. */
    Peaks leads;         /* With which input would just have made its tick. */
    Peaks delays;        /* With which state would just have come before it was drawn. */

    /* These follow their targets slowly, so that time never jerks. */
    double offset;
    Micros lead, delay;
} ServerClock;

typedef struct ClockReading {
    Moment render;   /* Other entities are drawn at this. */
    Moment arriving; /* A packet that came now by the fastest path would carry this. */
    Moment present;  /* The avatar is drawn at this, and input given now is applied then. */
} ClockReading;

void server_clock_on_packet(ServerClock *clock, Tick tick, uint32_t tick_rate, Micros now);

/* What happened at `tick` has only become known now, or up to `blind` ago. */
void server_clock_on_news(ServerClock *clock, Tick tick, Micros now, Micros blind);

/* Input that was stamped with this lead reached the server so many ticks before it was due. */
void server_clock_on_input(ServerClock *clock, Micros lead, int32_t early_ticks, Micros now);

ClockReading server_clock_read(ServerClock *clock, Micros now);
