/* The recent history of the connection, for the network panel. Zero has none. */
#pragma once

#include "support/clock.h"

#include <freshet/client.h>

enum {
    TRAFFIC_SAMPLE_MS = 500,
    TRAFFIC_SAMPLES_MAX = 61
};

typedef struct TrafficSample {
    double down_kbit_per_s, up_kbit_per_s;
    double rtt_ms;
} TrafficSample;

typedef struct Traffic {
    TrafficSample samples[TRAFFIC_SAMPLES_MAX]; /* The newest first. */
    size_t count;
    FreshetStats stats; /* As of `sampled_at`. */
    Micros sampled_at;
} Traffic;

void traffic_observe(Traffic *traffic, const FreshetStats *stats, Micros now);
