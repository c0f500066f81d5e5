/* The sampled bots: a few whole clients that stand where they spawn, keep a replica, and note when
 * each change reaches them. Start them before the load, while the server's ticks are on time. */
#pragma once

#include "bench/realtime/client.h"
#include "bench/swarm/delays.h"

enum {
    PROBE_COUNT = 8
};

/* How long to go on after the measured time, so that its last changes can arrive. */
#define PROBES_AFTERMATH SECONDS(1)

typedef struct Probe {
    RealClient *client;
    Timeline *timeline;
    Sightings sightings;
} Probe;

typedef struct Probes {
    Probe each[PROBE_COUNT];
    char prefix[32];
    WalkCommand walk;
    Space space;
    RealClients clients;
    Timeline timeline;
} Probes;

/* Returns once all of them play. Call probes_stop after a failure too. */
bool probes_start(Probes *probes, Address to, bool as_browsers, const char *prefix,
                  Failure *failure);
void probes_stop(Probes *probes);

/* False if one is lost, or a signal asks us to stop. */
bool probes_play_until(Probes *probes, Micros end, Failure *failure);

/* Of the changes made between two moments, in ms. */
Summary probes_delays(Probes *probes, Orders *orders, Micros from, Micros to);
