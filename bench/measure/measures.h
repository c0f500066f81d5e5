/* What one run found. A figure that it could not measure is NaN. */
#pragma once

#include "bench/battle/load.h"
#include "bench/measure/samples.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    WARM_UP_SECONDS = 5
};

#define AFTER_WARM_UP ((Window){WARM_UP_SECONDS, INFINITY})

/* In kbit/s on the wire. The rest add up to `total`, which is what was sent. */
typedef struct Bandwidth {
    double total, headers, state, repeats, commands, acks;
    double undelivered; /* Lost, dropped, or still in a queue. */
} Bandwidth;

/* Of the events of one class. */
typedef struct EventMeasures {
    bool taken;
    uint32_t sent, arrived;
    uint32_t faults;   /* Doubled; if reliable, also reordered, or skipped without a reset. */
    Samples delays_ms; /* A reliable one that is still awaited counts until the run ends. */
    double goodput_kbit_per_s; /* Of payloads. */
} EventMeasures;

/* Of one observer. */
typedef struct Measures {
    bool taken;
    Samples delays_ms;
    Samples position_errors; /* In world units. */
    Bandwidth down, up;
    double fairness;
    double first_view_ms; /* In real time: from dialling until it holds all that is in view. */
    double move_record_bytes;
    uint32_t disconnects, resets;
    EventMeasures events[EVENT_CLASSES];
} Measures;

/* Of a player who chats ten times a second and hears each line back. */
typedef struct CommandMeasures {
    bool taken;
    uint32_t sent, lost, doubled, reordered, disconnects;
    Samples up_delays_ms;   /* Until the tick that applied it. */
    Samples down_delays_ms; /* From that tick. */
    Bandwidth down, up;
} CommandMeasures;

/* A dropped connection counts as one. */
uint32_t measures_event_faults(const Measures *measures);
double events_arrived_percent(const EventMeasures *events);

void measures_free(Measures *measures);
