/* What the benchmark's players do. */
#pragma once

#include "support/clock.h"
#include "support/random.h"

#include <freshet/value.h>

typedef struct Workload {
    const char *name;
    uint32_t players;
    uint32_t world_size, view_radius; /* Of the server that `run` starts. */
    bool regular;                     /* Otherwise the intervals are exponential. */
    bool has_events;                  /* The observers of `run` are sent BATTLE_LOAD. */
    bool climbs;                      /* Its bots race in summit, and play no other game. */
    Micros interval;                  /* The mean, between changes of mind. */
    double square_units;              /* Destinations lie in this square at the world's corner... */
    double roam_units;                /* ...or this far from the spawn point on each axis. */
} Workload;

#define WORKLOAD_NAMES "crowd, steer, world, battle, climb"
#define WORKLOAD_COUNT 5

/* Ends with an entry that has no name. */
extern const Workload WORKLOADS[WORKLOAD_COUNT + 1];

/* A usage error for an unknown name. */
const Workload *workload_named(const char *name);

/* In whole units. */
FreshetPoint workload_destination(const Workload *workload, Random *random, FreshetPoint home,
                                  FreshetPoint world_origin, FreshetPoint world_size);

/* After the move that was due at `due_at`. The schedule holds through small delays, and does not
 * make up for long ones. */
Micros workload_next_move(const Workload *workload, Random *random, Micros due_at, Micros now);
