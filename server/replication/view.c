#include "server/replication/view.h"

#include "support/numbers.h"

enum {
    PINNED = -1
};

static bool is_own(const View *view, const Entity *entity) {
    return entity->id == view->followed || view_owns(view, entity);
}

static bool is_watched(const View *view, const Entity *entity) {
    for (size_t i = 0; i < view->watched.count; i++)
        if (view->watched.items[i] == entity->id) return true;
    return false;
}

Point view_center(const View *view) {
    const Entity *followed = world_find(view->world, view->followed);
    return followed ? followed->position : view->center;
}

bool view_pins(const View *view, const Entity *entity) {
    return is_own(view, entity) || is_watched(view, entity);
}

bool view_filter_passes(const View *view, const Viewing *viewing, const Entity *entity) {
    return !viewing->can_see || viewing->can_see(viewing->context, view->player, entity);
}

Visibility view_judge(const View *view, const Viewing *viewing, const Entity *entity) {
    if (entity->world != view->world) return UNSEEN;
    if (is_own(view, entity)) return SEEN;
    int64_t distance_squared = is_watched(view, entity)
                                   ? PINNED
                                   : point_distance_squared(entity->position, view_center(view));
    if (distance_squared > squared(view_outer_radius(view)) ||
        !view_filter_passes(view, viewing, entity))
        return UNSEEN;
    return distance_squared <= squared(view->radius) ? SEEN : SEEN_IF_HELD;
}

void view_gather_pinned(View *view, const Viewing *viewing, Neighbors *found) {
    Entity *followed = world_find(view->world, view->followed);
    if (followed) ARRAY_PUSH(*found, (Neighbor){followed, PINNED - 1});
    for (size_t i = 0; i < view->owned.count; i++) {
        Entity *entity = world_find(view->world, view->owned.items[i]);
        if (entity && entity != followed) ARRAY_PUSH(*found, (Neighbor){entity, PINNED});
    }
    for (size_t i = view->watched.count; i--;) {
        Entity *entity = handles_find(&view->world->universe->entities, view->watched.items[i]);
        if (!entity)
            ARRAY_SWAP_REMOVE(view->watched, i);
        else if (entity->world == view->world && !is_own(view, entity) &&
                 view_filter_passes(view, viewing, entity))
            ARRAY_PUSH(*found, (Neighbor){entity, PINNED});
    }
}

void view_free(View *view) {
    free(view->owned.items);
    free(view->watched.items);
}
