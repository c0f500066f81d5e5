#include "bench/measure/observer.h"

#include <string.h>

void observer_expect(Observer *observer, const EventLoad *load) {
    for (EventClass each = 0; each < EVENT_CLASSES; each++)
        observer->event_logs[each].flow = load->flows[each];
}

static void on_message(Observer *observer, const FreshetEvent *event, Micros now) {
    for (EventClass each = 0; each < EVENT_CLASSES; each++) {
        EventLog *events = &observer->event_logs[each];
        if (!events->flow.per_minute || strcmp(event->name, EVENT_CLASS_NAMES[each]) != 0 ||
            event->value.length != events->flow.size_bytes)
            continue;
        uint64_t number;
        memcpy(&number, event->value.as.bytes, sizeof number);
        event_log_on_event(events, number, now);
    }
}

void observer_on_event(Observer *observer, const FreshetEvent *event, Micros now) {
    if (event->type == FRESHET_EVENT_ENTER || event->type == FRESHET_EVENT_UPDATE ||
        event->type == FRESHET_EVENT_LEAVE)
        ledger_on_hold(&observer->ledger, event->entity, event->tick, now);
    if (event->type == FRESHET_EVENT_RECONNECTING || event->type == FRESHET_EVENT_CLOSED)
        observer->measures.disconnects++;
    if (event->type == FRESHET_EVENT_MESSAGE) on_message(observer, event, now);
    if (event->type == FRESHET_EVENT_RESET) {
        observer->measures.resets++;
        event_log_on_reset(&observer->event_logs[EVENTS_RELIABLE]);
    }
}

void observer_compare(Observer *observer, uint64_t entity, Point truth, Tick tick,
                      double at_seconds) {
    const Replicated *held = replica_find(observer->replica, entity);
    if (!held) return;
    Point believed = motion_position(&held->motion, tick, &observer->replica->space);
    samples_add(&observer->measures.position_errors, at_seconds,
                sqrt((double)point_distance_squared(believed, truth)) /
                    observer->replica->space.resolution);
}

Measures observer_finish(Observer *observer, const Timeline *timeline, const MeterReading *last) {
    Measures measures = observer->measures;
    measures.taken = true;
    ledger_delays(&observer->ledger, timeline, &measures.delays_ms);
    measures.fairness = ledger_fairness(&observer->ledger, timeline, observer->warmed_up.at);
    meter_bandwidth(&observer->warmed_up, last, &measures.down, &measures.up);
    measures.move_record_bytes = meter_move_record_bytes(&observer->warmed_up, last);
    for (EventClass each = 0; each < EVENT_CLASSES; each++)
        measures.events[each] = event_log_finish(&observer->event_logs[each], each, timeline);
    ledger_free(&observer->ledger);
    return measures;
}
