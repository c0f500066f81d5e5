/* Thousands of lean bots on a thread of their own. */
#pragma once

#include "bench/swarm/wire.h"

/* `stage --pile` knows the latecomers by their names. */
#define LATECOMER_PREFIX "latecomer"

enum {
    SWARM_BOTS_MAX = 40000 /* Each of ten sockets takes 4,095 at most. */
};

typedef struct Swarm Swarm;

typedef struct SwarmOptions {
    const Wire *wire;
    Address address;
    const Workload *workload;
    const char *prefix; /* Borrowed. */
    WalkCommand walk;
    Space space;
    uint32_t count;
    Micros join_within; /* Whatever the server does. With 0 they join as fast as it takes them. */
    uint64_t seed;
} SwarmOptions;

/* NULL after a failure. */
Swarm *swarm_start(const SwarmOptions *options, Failure *failure);
SwarmTally swarm_tally(Swarm *swarm);

/* Adds every walk that the bots asked for to `orders`, and frees the rest. */
void swarm_stop(Swarm *swarm, Orders *orders);

/* Whether the bots put the whole load on the server between two tallies. If not, says why. */
bool swarm_kept_up(const SwarmTally *first, const SwarmTally *last, Micros duration, Failure *why);
