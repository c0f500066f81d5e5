#include "native-client/replica/server_clock.h"

#include "support/numbers.h"

#include <stdlib.h>

#define PERIOD SECONDS(3)
#define SNAP_TIME MILLIS(500)
#define LEAD_MAX MILLIS(1500) /* Of input by the tick. The server holds it for 2 s at most. */

#define DELAY_ASSUMED MILLIS(100)
#define DELAY_MARGIN MILLIS(10)
#define DELAY_MAX MILLIS(250) /* With a round trip, lag compensation still reaches this far. */

enum {
    DELAY_PERIODS_MIN = 4 /* Of samples, before the delay goes below what is assumed. */
};

static const double SLEW = 0.1;
static const double EASING_SLEW = 0.03; /* A margin is given up more slowly than it is made. */

static Micros lead_target(const ServerClock *clock) {
    Micros tick = ticks_duration(1, clock->tick_rate) + 1;
    if (!clock->sending_time) return clock->rtt + tick;
    return MIN(MAX(clock->rtt + clock->sending_time, peaks_level(&clock->leads)) + tick, LEAD_MAX);
}

static Micros delay_target(const ServerClock *clock) {
    if (clock->fixed_delay) return clock->fixed_delay;
    Micros least = clock->delays.count < DELAY_PERIODS_MIN ? DELAY_ASSUMED : 0;
    return CLAMP(peaks_level(&clock->delays) + DELAY_MARGIN, least, DELAY_MAX);
}

static Moment arriving_at(const ServerClock *clock, Micros now) {
    return ticks_in(now, clock->tick_rate) + clock->offset;
}

/* What is known of the link stays. */
static void start(ServerClock *clock, Tick tick, Micros now) {
    clock->running = true;
    clock->offset = tick - ticks_in(now, clock->tick_rate);
    clock->best_offsets[0] = clock->best_offsets[1] = clock->offset;
    clock->period_start = clock->read_at = now;
    clock->lead = lead_target(clock);
    clock->delay = delay_target(clock);
}

void server_clock_on_packet(ServerClock *clock, Tick tick, uint32_t tick_rate, Micros now) {
    clock->tick_rate = tick_rate;
    if (!clock->running) start(clock, tick, now);
    double offset = moment_of(tick, arriving_at(clock, now)) - ticks_in(now, tick_rate);
    if (now - clock->period_start >= PERIOD) {
        clock->best_offsets[1] = clock->best_offsets[0];
        clock->best_offsets[0] = offset;
        clock->period_start = now;
    }
    clock->best_offsets[0] = fmax(clock->best_offsets[0], offset);
}

void server_clock_on_news(ServerClock *clock, Tick tick, Micros now, Micros blind) {
    Moment arriving = arriving_at(clock, now - blind);
    double late_ticks = arriving - moment_of(tick, arriving);
    peaks_add(&clock->delays, from_seconds(late_ticks / clock->tick_rate), now);
}

void server_clock_on_input(ServerClock *clock, Micros lead, int32_t early_ticks, Micros now) {
    peaks_add(&clock->leads, lead - ticks_duration(early_ticks, clock->tick_rate), now);
}

static Micros follow(Micros value, Micros target, Micros elapsed, double easing_slew) {
    if (llabs(target - value) > SNAP_TIME) return target;
    return CLAMP(target, value - (Micros)(easing_slew * (double)elapsed),
                 value + (Micros)(SLEW * (double)elapsed));
}

ClockReading server_clock_read(ServerClock *clock, Micros now) {
    if (!clock->tick_rate) return (ClockReading){0};
    Micros elapsed = MAX(now - clock->read_at, 0);
    clock->read_at += elapsed;
    double step = SLEW * ticks_in(elapsed, clock->tick_rate);
    double best = fmax(clock->best_offsets[0], clock->best_offsets[1]);
    clock->offset = fabs(best - clock->offset) > ticks_in(SNAP_TIME, clock->tick_rate)
                        ? best
                        : CLAMP(best, clock->offset - step, clock->offset + step);
    clock->lead =
        follow(clock->lead, lead_target(clock), elapsed, clock->sending_time ? EASING_SLEW : SLEW);
    clock->delay = follow(clock->delay, delay_target(clock), elapsed, EASING_SLEW);

    Moment arriving = arriving_at(clock, now);
    return (ClockReading){arriving - ticks_in(clock->delay, clock->tick_rate), arriving,
                          arriving + ticks_in(clock->lead, clock->tick_rate)};
}
