/* An entity's recent segments, for lag compensation. */
#pragma once

#include "server/world/entity.h"

typedef struct History {
    size_t added, length;
    struct {
        Motion motion;
        Stamp since;
    } entries[];
} History;

/* Half a second. */
static inline int32_t rewind_ticks_max(const Space *space) {
    return (int32_t)space->tick_rate / 2;
}

History *history_create(const Space *space);
void history_add(History *history, const Motion *motion, Stamp now);

/* The segment in force at `tick`, or the oldest that is kept. */
const Motion *history_at(const History *history, Stamp tick);
