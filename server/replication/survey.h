/* Brings a client's slots in line with its view, at a cost that follows what has changed.
 *
 * Entities flag their own changes. What is left is who came and went. Between two surveys nothing
 * moves further than the world's drift, so only a thin ring at the view's edge and the world's few
 * jumps are looked at. When that does not hold, a review looks at everything in reach.
 */
#pragma once

#include "server/replication/slots.h"
#include "server/world/view.h"

/* How things stood at the last one. Zero has had none. */
typedef struct Survey {
    const World *world;
    uint64_t player, followed;
    Point center;
    int32_t radius;
    uint32_t watched_changes;
    uint64_t drift, jump_count;

    /* A view with more in range than it may hold has the nearest, as of its last review. */
    Stamp crowded_since; /* 0 unless it is crowded. */
    int32_t crowded_reach;
} Survey;

/* What all surveys of a server share. */
typedef struct Viewing {
    size_t entities_max;
    Neighbors found; /* Scratch. */
} Viewing;

/* For a game with can_see, on its thread and ahead of survey_update: appends what the view should
 * hold. A filter may depend on anything, so each such survey is a review. */
void survey_gather(Survey *survey, Slots *slots, const View *view, Viewing *viewing,
                   const ViewFilter *filter, Neighbors *candidates);

/* `candidates` are those that were gathered, and it reorders them. NULL means no filter. */
void survey_update(Survey *survey, Slots *slots, const View *view, Viewing *viewing,
                   Neighbors *candidates, Stamp now);
