#include "bench/measure/event_log.h"

#include <math.h>

/* An event of the run's last moments may still be on its way, so the share leaves it out. */
#define LAST_MOMENTS SECONDS(1)

void event_log_on_event(EventLog *events, uint64_t number, Micros now) {
    ARRAY_PUSH(events->arrivals, (LoggedEvent){number, now});
    if (number < events->next_number) {
        events->out_of_order++;
        return;
    }
    if (events->next_number && !events->may_skip)
        events->skipped += (uint32_t)(number - events->next_number);
    events->next_number = number + 1;
    events->may_skip = false;
}

void event_log_on_reset(EventLog *events) {
    events->may_skip = true;
}

static uint64_t first_made_from(const EventLog *events, const Timeline *timeline, Micros time) {
    return flow_first_from(
        events->flow,
        (uint64_t)ceil(timeline->tick + ticks_in(time - timeline->tick_at, timeline->tick_rate)));
}

static void add_delay(Samples *delays_ms, const EventLog *events, const Timeline *timeline,
                      LoggedEvent arrival) {
    Micros made_at = timeline_time_of(timeline, (Tick)flow_tick_of(events->flow, arrival.number));
    timeline_add_delay(timeline, delays_ms, made_at, arrival.at);
}

static int compare_arrivals(const void *left, const void *right) {
    const LoggedEvent *a = left, *b = right;
    return a->number != b->number ? COMPARE(a->number, b->number) : COMPARE(a->at, b->at);
}

EventMeasures event_log_finish(EventLog *events, EventClass kind, const Timeline *timeline) {
    if (!events->flow.per_minute) return (EventMeasures){0};
    Micros from = timeline->start + SECONDS(WARM_UP_SECONDS);
    uint64_t first = first_made_from(events, timeline, from);
    uint64_t settled = first_made_from(events, timeline, timeline->end - LAST_MOMENTS);
    EventMeasures measures = {.taken = true, .sent = (uint32_t)(settled - first)};
    double received_bits = 0;

    SORT(events->arrivals, compare_arrivals);
    for (size_t i = 0; i < events->arrivals.count; i++) {
        LoggedEvent arrival = events->arrivals.items[i];
        if (i && arrival.number == events->arrivals.items[i - 1].number) {
            measures.faults++;
            continue;
        }
        measures.arrived += arrival.number >= first && arrival.number < settled;
        if (arrival.at >= from) received_bits += 8.0 * events->flow.size_bytes;
        add_delay(&measures.delays_ms, events, timeline, arrival);
    }
    free(events->arrivals.items);
    measures.goodput_kbit_per_s = received_bits / to_millis(timeline->end - from);
    if (kind == EVENTS_EXPIRING) return measures;

    measures.faults = events->skipped + events->out_of_order;
    uint64_t end = first_made_from(events, timeline, timeline->end);
    for (uint64_t number = MAX(events->next_number, first); number < end; number++)
        add_delay(&measures.delays_ms, events, timeline, (LoggedEvent){number, timeline->end});
    return measures;
}
