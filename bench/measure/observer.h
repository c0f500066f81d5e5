/* A client that only watches, and what it is found to know. Its owner tells it the truth: the
 * server itself in virtual time, and a client with no link in between in real time. */
#pragma once

#include "bench/measure/event_log.h"
#include "bench/measure/ledger.h"
#include "bench/measure/meter.h"

typedef struct Observer {
    const Replica *replica;
    Ledger ledger;
    EventLog event_logs[EVENT_CLASSES];
    Measures measures;
    MeterReading warmed_up;
} Observer;

/* For one that has asked the battle game for events. */
void observer_expect(Observer *observer, const EventLoad *load);

void observer_on_event(Observer *observer, const FreshetEvent *event, Micros now);

/* Samples the position error, if the observer holds the entity. `truth` is its position at `tick`.
 */
void observer_compare(Observer *observer, uint64_t entity, Point truth, Tick tick,
                      double at_seconds);

/* Hands the measures over, and frees the rest. */
Measures observer_finish(Observer *observer, const Timeline *timeline, const MeterReading *last);
