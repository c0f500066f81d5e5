#include "bench/battle/load.h"

#include "protocol/ticks.h"
#include "support/random.h"

#include <math.h>
#include <stdio.h>

enum {
    TICKS_PER_MINUTE = 60 * FRESHET_TICKS_PER_SECOND,
    USUAL_PER_SECOND = 20,
    USUAL_BYTES_MIN = 40
};

const char *const EVENT_CLASS_NAMES[] = {"reliable", "expiring"};

const EventLoad BATTLE_LOAD = {
    {[EVENTS_RELIABLE] = {10 * 60, 40}, [EVENTS_EXPIRING] = {200 * 60, EXPIRING_BYTES}}};

EventFlow flow_at_rate(double kbit_per_s, uint32_t size_bytes) {
    double bytes_per_s = kbit_per_s * 1000 / 8;
    if (!size_bytes)
        size_bytes =
            (uint32_t)fmin(fmax(bytes_per_s / USUAL_PER_SECOND, USUAL_BYTES_MIN), EVENT_BYTES_MAX);
    return (EventFlow){(uint32_t)fmin(ceil(60 * bytes_per_s / size_bytes), UINT32_MAX), size_bytes};
}

double flow_kbit_per_s(EventFlow flow) {
    return flow.per_minute / 60.0 * flow.size_bytes * 8 / 1000;
}

/* Each falls anywhere in its own interval, so that they do not keep step with the send chances. */
uint64_t flow_tick_of(EventFlow flow, uint64_t number) {
    Random random = {number};
    return (number * TICKS_PER_MINUTE + random_below(&random, TICKS_PER_MINUTE)) / flow.per_minute;
}

uint64_t flow_first_from(EventFlow flow, uint64_t tick) {
    uint64_t number = tick * flow.per_minute / TICKS_PER_MINUTE;
    return number + (flow_tick_of(flow, number) < tick);
}

JoinText load_join_text(const EventLoad *load) {
    const EventFlow *flows = load->flows;
    JoinText text;
    snprintf(text.json, sizeof text.json,
             "{\"listens\":true,\"reliable\":{\"per_minute\":%u,\"bytes\":%u},"
             "\"expiring\":{\"per_minute\":%u,\"bytes\":%u}}",
             flows[EVENTS_RELIABLE].per_minute, flows[EVENTS_RELIABLE].size_bytes,
             flows[EVENTS_EXPIRING].per_minute, flows[EVENTS_EXPIRING].size_bytes);
    return text;
}
