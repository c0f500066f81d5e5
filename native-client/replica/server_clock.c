#include "native-client/replica/server_clock.h"

#include "support/numbers.h"

#define PERIOD SECONDS(3)

static const double SLEW = 0.1;
static const double SNAP_SECONDS = 0.5;

static double lead_target(const ServerClock *clock) {
    return ticks_in(clock->rtt, clock->tick_rate) + 1;
}

void server_clock_on_packet(ServerClock *clock, Tick tick, uint32_t tick_rate, Micros now) {
    clock->tick_rate = tick_rate;
    if (!clock->running) {
        double offset = tick - ticks_in(now, clock->tick_rate);
        *clock = (ServerClock){.running = true,
                               .tick_rate = tick_rate,
                               .best_offsets = {offset, offset},
                               .period_start = now,
                               .offset = offset,
                               .lead_ticks = lead_target(clock),
                               .rtt = clock->rtt,
                               .read_at = now};
    }
    double offset = moment_of(tick, ticks_in(now, clock->tick_rate) + clock->offset) -
                    ticks_in(now, clock->tick_rate);
    if (now - clock->period_start >= PERIOD) {
        clock->best_offsets[1] = clock->best_offsets[0];
        clock->best_offsets[0] = offset;
        clock->period_start = now;
    }
    clock->best_offsets[0] = fmax(clock->best_offsets[0], offset);
}

static double approach(const ServerClock *clock, double value, double target, double step) {
    return fabs(target - value) > SNAP_SECONDS * clock->tick_rate
               ? target
               : CLAMP(target, value - step, value + step);
}

ClockReading server_clock_read(ServerClock *clock, Micros now) {
    double step = SLEW * ticks_in(MAX(now - clock->read_at, 0), clock->tick_rate);
    clock->read_at = now;
    clock->offset =
        approach(clock, clock->offset, fmax(clock->best_offsets[0], clock->best_offsets[1]), step);
    clock->lead_ticks = approach(clock, clock->lead_ticks, lead_target(clock), step);
    Moment arriving = ticks_in(now, clock->tick_rate) + clock->offset;
    return (ClockReading){arriving, arriving + clock->lead_ticks};
}
