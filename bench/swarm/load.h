/* The players of one measurement: the probes, and a swarm around them. Zero has none. */
#pragma once

#include "bench/swarm/probes.h"
#include "bench/swarm/swarm.h"

#define LATECOMER_PREFIX "latecomer"

typedef struct LoadOptions {
    Address server, gateway; /* Without a gateway's port, all are native. */
    const Workload *workload;
    const char *prefix;
    uint64_t seed;
} LoadOptions;

typedef struct Load {
    LoadOptions options;
    Probes *probes;
    Swarm *swarm;
    Swarm *latecomers;
} Load;

/* Starts the probes alone. Call load_stop after a failure too. */
bool load_start(Load *load, const LoadOptions *options, Failure *failure);

/* Returns once that many bots play. */
bool load_fill(Load *load, uint32_t count, Failure *failure);

/* Returns at once, and they arrive evenly over that time. */
bool load_add_latecomers(Load *load, uint32_t count, Micros within, Failure *failure);

/* Ends the bots. Returns the update delay, in ms, of the changes made between two moments. */
Summary load_stop(Load *load, Micros from, Micros to);
