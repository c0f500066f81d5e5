/* Update delay without a view of the whole world. A segment that arrives says when it started. A
 * walk that was overtaken, or never came, is known from the order that a bot gave, and counts from
 * then until the observer holds a later one, loses sight of the entity, or the run ends. */
#pragma once

#include "bench/measure/ledger.h"
#include "bench/swarm/lean_bot.h"

typedef enum SightingType {
    SIGHTING_ENTER,
    SIGHTING_MOVE,
    SIGHTING_LEAVE
} SightingType;

typedef struct Sighting {
    uint64_t entity;
    Micros at;
    SightingType type;
    Motion motion; /* Zero for a leave. */
} Sighting;

typedef ARRAY(Sighting) Sightings;

/* Adds the delay of each change that one observer was owed, in ms. It sorts both lists. */
void delays_find(Sightings *sightings, Orders *orders, const Timeline *timeline,
                 Samples *delays_ms);
