/* An entity's recent segments, for lag compensation. */
#pragma once

#include "server/world/entity.h"

enum {
    REWIND_TICKS_MAX = TICKS_PER_SECOND / 2,
    HISTORY_LENGTH = REWIND_TICKS_MAX + 2
};

typedef struct History {
    struct {
        Motion motion;
        Stamp since;
    } entries[HISTORY_LENGTH];
    size_t added;
} History;

void history_add(History *history, const Motion *motion, Stamp now);

/* The segment in force at `tick`, or the oldest that is kept. */
const Motion *history_at(const History *history, Stamp tick);
