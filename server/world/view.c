#include "server/world/view.h"

#include "protocol/bounds.h"
#include "support/numbers.h"

#define PRUNE_INTERVAL MILLIS(500)

enum {
    VIEW_ENTITIES_MAX = SLOTS_MAX / 2 /* Those that are leaving keep their slots for a while. */
};

static bool is_watched(const View *view, uint64_t entity) {
    return view->watched.count && id_set_has(&view->watched, entity);
}

void view_watch(View *view, uint64_t entity, bool watching) {
    view->watched_changes +=
        watching ? id_set_add(&view->watched, entity) : id_set_remove(&view->watched, entity);
}

size_t view_pinned_max(size_t entities_max) {
    return VIEW_ENTITIES_MAX - entities_max / 2;
}

size_t view_capacity(const View *view, size_t entities_max) {
    size_t pinned = MIN(view->owned.count + view->watched.count, view_pinned_max(entities_max));
    return MAX(entities_max, entities_max / 2 + pinned);
}

Point view_center(const View *view) {
    const Entity *followed = world_find(view->world, view->followed);
    return followed ? followed->position : view->center;
}

void view_refresh(View *view) {
    if (!view->world) return;
    view->center = view_center(view);
    const Universe *universe = view->world->universe;
    if (universe->tick - view->pruned_at <
        whole_ticks_in(PRUNE_INTERVAL, view->world->space.tick_rate))
        return;
    view->pruned_at = universe->tick;
    uint64_t id;
    for (IdWalk walk = id_walk_start(&view->watched); id_walk_next(&walk, &id);)
        if (!handles_find(&universe->entities, id)) id_set_remove(&view->watched, id);
}

bool view_pins(const View *view, const Entity *entity) {
    return view_owns_or_follows(view, entity) || is_watched(view, entity->id);
}

static bool passes(const View *view, const ViewFilter *filter, const Entity *entity) {
    return !filter || !filter->keep_hidden ||
           !filter->keep_hidden(filter->context, view->player, &(uint64_t){entity->id}, 1);
}

Visibility view_judge(const View *view, const ViewFilter *filter, const Entity *entity) {
    if (entity->world != view->world) return UNSEEN;
    if (view_owns_or_follows(view, entity)) return SEEN;
    int64_t distance_squared = ground_distance_squared(entity->position, view_center(view));
    if (distance_squared > squared(view->radius) && is_watched(view, entity->id))
        distance_squared = 0;
    if (distance_squared > squared(view_outer_radius(view)) || !passes(view, filter, entity))
        return UNSEEN;
    return distance_squared <= squared(view->radius) ? SEEN : SEEN_IF_HELD;
}

static void add_pinned(const View *view, Entity *entity, Neighbors *found) {
    ARRAY_PUSH(*found, (Neighbor){entity, ground_distance_squared(entity->position, view->center)});
}

void view_list_pinned(const View *view, Neighbors *found) {
    for (size_t i = 0; i < view->owned.count; i++) {
        Entity *entity = world_find(view->world, view->owned.items[i]);
        if (entity && entity->id != view->followed) add_pinned(view, entity, found);
    }
    uint64_t id;
    for (IdWalk walk = id_walk_start(&view->watched); id_walk_next(&walk, &id);) {
        Entity *entity = world_find(view->world, id);
        if (entity && !view_owns_or_follows(view, entity)) add_pinned(view, entity, found);
    }
}

void view_free(View *view) {
    free(view->owned.items);
    id_set_free(&view->watched);
}
