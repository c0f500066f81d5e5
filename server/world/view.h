/* Which entities a player sees. */
#pragma once

#include "server/world/world.h"
#include "support/containers/id_set.h"

typedef struct View {
    World *world; /* NULL sees nothing. */
    uint64_t player;
    uint64_t followed;
    Point center; /* Where the followed entity was last, if there is one. */
    int32_t radius;
    uint32_t watched_changes;
    Stamp pruned_at;
    Ids owned;
    IdSet watched;
} View;

/* The game's own rule for who sees what. */
typedef struct ViewFilter {
    /* Moves the entities that the player may not see to the front, in their order, and counts them.
     * NULL hides none. */
    size_t (*keep_hidden)(void *context, uint64_t player, uint64_t *entities, size_t count);
    void *context;
} ViewFilter;

typedef enum Visibility {
    UNSEEN,
    SEEN_IF_HELD, /* The edge has hysteresis, so that pacing along it causes no churn. */
    SEEN
} Visibility;

enum {
    HYSTERESIS_DIVISOR = 16
};

/* Twice the longest side reaches across any world. */
static inline int32_t view_radius_steps(double units, const Space *space) {
    return (int32_t)(fmin(units, 2.0 * space_side_units_max(space)) * space->resolution);
}

/* What is held stays in view as far as this. */
static inline int32_t view_outer_radius(const View *view) {
    return view->radius + view->radius / HYSTERESIS_DIVISOR;
}

static inline bool view_owns(const View *view, const Entity *entity) {
    return view->player && entity->owner == view->player;
}

/* These are seen whatever the filter says. */
static inline bool view_owns_or_follows(const View *view, const Entity *entity) {
    return entity->id == view->followed || view_owns(view, entity);
}

Point view_center(const View *view);

/* Brings `center` up to date, and now and then forgets the watched entities that have gone. */
void view_refresh(View *view);
void view_watch(View *view, uint64_t entity, bool watching);

/* Pinned entities take half of the view's limit at most, and any more of them come on top. So
 * however many a player owns or watches, what is nearby is still seen. */
size_t view_capacity(const View *view, size_t entities_max);
size_t view_pinned_max(size_t entities_max);

/* Followed, owned or watched: distance does not matter. */
bool view_pins(const View *view, const Entity *entity);

/* Without a filter, everything passes. */
Visibility view_judge(const View *view, const ViewFilter *filter, const Entity *entity);

/* Appends what it owns or watches in its world, but for what it follows. */
void view_list_pinned(const View *view, Neighbors *found);

void view_free(View *view);
