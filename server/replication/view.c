#include "server/replication/view.h"

enum {
    HYSTERESIS_DIVISOR = 16,
    PINNED = -1 /* Nearer than anything. */
};

static int64_t squared(int32_t length) {
    return (int64_t)length * length;
}

static int32_t outer_radius(const View *view) {
    return view->radius + view->radius / HYSTERESIS_DIVISOR;
}

static bool is_own(const View *view, const Entity *entity) {
    return entity->id == view->followed || (view->player && entity->owner == view->player);
}

static bool is_watched(const View *view, const Entity *entity) {
    for (size_t i = 0; i < view->watched.count; i++)
        if (view->watched.items[i] == entity->id) return true;
    return false;
}

static bool passes_filter(const View *view, const Viewing *viewing, const Entity *entity) {
    return !viewing->can_see || viewing->can_see(viewing->context, view->player, entity);
}

static Point current_center(const View *view) {
    const Entity *followed = world_find(view->world, view->followed);
    return followed ? followed->position : view->center;
}

Visibility view_judge(const View *view, const Viewing *viewing, const Entity *entity) {
    if (entity->world != view->world) return UNSEEN;
    if (is_own(view, entity)) return SEEN;
    int64_t distance_squared = is_watched(view, entity)
                                   ? PINNED
                                   : point_distance_squared(entity->position, current_center(view));
    if (distance_squared > squared(outer_radius(view)) || !passes_filter(view, viewing, entity))
        return UNSEEN;
    return distance_squared <= squared(view->radius) ? SEEN : SEEN_IF_HELD;
}

static void gather_nearby(const View *view, Viewing *viewing) {
    Neighbors *visible = &viewing->visible;
    grid_find(&view->world->grid, view->center, outer_radius(view), visible);
    size_t kept = 0;
    for (size_t i = 0; i < visible->count; i++) {
        Neighbor neighbor = visible->items[i];
        bool held = neighbor.entity->visit == viewing->visit;
        if ((!held && neighbor.distance_squared > squared(view->radius)) ||
            is_own(view, neighbor.entity) || is_watched(view, neighbor.entity) ||
            !passes_filter(view, viewing, neighbor.entity))
            continue;
        /* The same hysteresis for when the view is full and the farthest are cut. */
        if (held) neighbor.distance_squared -= 2 * neighbor.distance_squared / HYSTERESIS_DIVISOR;
        visible->items[kept++] = neighbor;
    }
    visible->count = kept;
}

static void gather_pinned(View *view, Viewing *viewing) {
    Entity *followed = world_find(view->world, view->followed);
    if (followed) ARRAY_PUSH(viewing->visible, (Neighbor){followed, PINNED - 1});
    for (size_t i = 0; i < view->owned.count; i++) {
        Entity *entity = world_find(view->world, view->owned.items[i]);
        if (entity && entity != followed) ARRAY_PUSH(viewing->visible, (Neighbor){entity, PINNED});
    }
    for (size_t i = view->watched.count; i--;) {
        Entity *entity = handles_find(&view->world->universe->entities, view->watched.items[i]);
        if (!entity)
            ARRAY_SWAP_REMOVE(view->watched, i);
        else if (entity->world == view->world && !is_own(view, entity) &&
                 passes_filter(view, viewing, entity))
            ARRAY_PUSH(viewing->visible, (Neighbor){entity, PINNED});
    }
}

void view_gather(View *view, Viewing *viewing) {
    viewing->visible.count = 0;
    if (!view->world) return;
    view->center = current_center(view);
    gather_nearby(view, viewing);
    gather_pinned(view, viewing);
    if (viewing->visible.count <= viewing->entities_max) return;
    neighbors_sort(&viewing->visible);
    viewing->visible.count = viewing->entities_max;
}

void view_free(View *view) {
    free(view->owned.items);
    free(view->watched.items);
}
