/* Brings a client's slots in line with its view, at a cost that follows what has changed.
 *
 * The slots find their own entities' changes. What is left is who came and went. Between two
 * surveys nothing moves further than the world's drift, so only a thin ring at the view's edge and
 * the jumps nearby are looked at. When that does not hold, a review looks at everything in reach.
 *
 * A filter may depend on anything, so it is asked each time about all that is held or hidden.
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
    ARRAY(EntityIndex) hidden; /* Only the filter keeps these out of view. */

    /* A view with more in range than it may hold has the nearest, as of its last review. */
    Stamp crowded_since; /* 0 unless it is crowded. */
    int32_t crowded_reach;
} Survey;

/* What the surveys of one thread share. Set the first two members, and zero the rest. */
typedef struct Viewing {
    size_t entities_max;
    ViewFilter filter; /* If it may hide anything, only the game's thread may survey. */
    Neighbors found;
    Ids asked;
    ARRAY(uint64_t) listed; /* A bitset of entities, which is empty between uses. */
} Viewing;

void survey_update(Survey *survey, Slots *slots, const View *view, Viewing *viewing);

/* Leaves one that has had none. */
void survey_free(Survey *survey);
void viewing_free(Viewing *viewing);
