#include "server/replication/survey.h"

#include "support/numbers.h"

#include <math.h>

enum {
    CROWDED_REVIEW_TICKS = TICKS_PER_SECOND / 2,
    JUMPS_ALWAYS_FOLLOWED = 16
};

/* One survey under way. */
typedef struct Round {
    Survey *last;
    Slots *slots;
    const View *view;
    const ViewFilter *filter; /* Only in survey_gather. */
    size_t entities_max;
    Neighbors *found;
    Stamp now;
    size_t capacity;
} Round;

static int32_t rounded_up_root(int64_t square) {
    return (int32_t)ceil(sqrt((double)MAX(square, 0)));
}

static void note_crowding(const Round *round) {
    if (!round->last->crowded_since) round->last->crowded_since = round->now;
}

/* Takes `found` as those that should come into view, nearest first. One may be there twice. */
static void admit_found(const Round *round) {
    Slots *slots = round->slots;
    neighbors_sort(round->found);
    for (size_t i = 0; i < round->found->count; i++) {
        Entity *entity = round->found->items[i].entity;
        if (i && entity == round->found->items[i - 1].entity) continue;
        if (slots->in_view_count < round->capacity &&
            slots_admit(slots, entity, view_owns(round->view, entity), round->now))
            continue;
        note_crowding(round);
        return;
    }
}

/* Leaves in `found` all that the view may hold within `reach`, and the pinned. */
static void gather(const Round *round, int32_t reach) {
    const View *view = round->view;
    Neighbors *found = round->found;
    found->count = 0;
    grid_find(&view->world->grid, (Ring){view->center, 0, reach}, found);
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        Neighbor neighbor = found->items[i];
        bool held = slots_find(round->slots, neighbor.entity);
        if ((!held && neighbor.distance_squared > squared(view->radius)) ||
            view_pins(view, neighbor.entity) ||
            !view_filter_passes(view, round->filter, neighbor.entity))
            continue;
        /* The same hysteresis for when the view is full and the farthest are cut. */
        if (held) neighbor.distance_squared -= 2 * neighbor.distance_squared / HYSTERESIS_DIVISOR;
        found->items[kept++] = neighbor;
    }
    found->count = kept;
    view_gather_pinned(view, round->filter, round->entities_max, found);
}

/* A crowded view searches only a little further than it reached before, if that still fills it. */
static void gather_nearest(const Round *round) {
    Survey *last = round->last;
    Neighbors *found = round->found;
    size_t count_max = round->capacity;
    int32_t outer = view_outer_radius(round->view);
    int32_t reach = last->crowded_reach ? MIN(last->crowded_reach, outer) : outer;
    gather(round, reach);
    if (found->count <= count_max && reach < outer) gather(round, outer);
    last->crowded_since = 0;
    last->crowded_reach = 0;
    if (found->count <= count_max) return;

    neighbors_select(found, count_max);
    int32_t first_cut = rounded_up_root(found->items[count_max].distance_squared);
    found->count = count_max;
    last->crowded_reach = first_cut + first_cut / 4 + 1;
    note_crowding(round);
}

/* Makes the slots hold exactly those in `found`. */
static void review(const Round *round) {
    Slots *slots = round->slots;
    Neighbors *found = round->found;
    size_t newcomers = 0;
    for (size_t i = 0; i < found->count; i++) {
        Slot *slot = slots_find(slots, found->items[i].entity);
        if (!slot) {
            found->items[newcomers++] = found->items[i];
            continue;
        }
        slot->confirmed = true;
        slots_set_owned(slots, slot, view_owns(round->view, slot->entity), round->now);
    }
    found->count = newcomers;
    for (Slot *slot = slots->all; slots->count && slot < slots->all + slots->count; slot++) {
        if (slot_is_in_view(slot) && !slot->confirmed) slots_dismiss(slots, slot, round->now);
        slot->confirmed = false;
    }
    admit_found(round);
}

/* Leaves in `found` those that have crossed into the view, and dismisses those that crossed out. */
static void follow_edge(const Round *round, int32_t moved) {
    const View *view = round->view;
    Neighbors *found = round->found;
    int32_t outer = view_outer_radius(view);
    grid_find(&view->world->grid, (Ring){view->center, MAX(view->radius - moved, 0), outer + moved},
              found);
    /* Nothing changes for those between the two radii. */
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        Neighbor neighbor = found->items[kept] = found->items[i];
        kept += (neighbor.distance_squared <= squared(view->radius)) +
                (neighbor.distance_squared > squared(outer));
    }
    for (size_t i = 0; i < kept; i++) slots_prefetch_for(round->slots, found->items[i].entity);

    found->count = 0;
    for (size_t i = 0; i < kept; i++) {
        Neighbor neighbor = found->items[i];
        Slot *slot = slots_find(round->slots, neighbor.entity);
        bool is_inside = neighbor.distance_squared <= squared(view->radius);
        if (is_inside && !slot) found->items[found->count++] = neighbor;
        if (!is_inside && slot && !view_pins(view, neighbor.entity))
            slots_dismiss(round->slots, slot, round->now);
    }
}

/* The same for those that jumped. Returns whether one of them is pinned and not held yet. */
static bool follow_jumps(const Round *round) {
    const View *view = round->view;
    bool lacks_pinned = false;
    for (uint64_t i = round->last->jump_count; i < view->world->jump_count; i++) {
        Entity *entity = world_find(view->world, view->world->jumped[i % JUMPS_KEPT]);
        if (!entity) continue;
        Visibility visibility = view_judge(view, NULL, entity);
        Slot *slot = slots_find(round->slots, entity);
        if (slot && visibility == UNSEEN) {
            slots_dismiss(round->slots, slot, round->now);
        } else if (slot) {
            slots_set_owned(round->slots, slot, view_owns(view, entity), round->now);
        } else if (visibility == SEEN) {
            ARRAY_PUSH(*round->found,
                       (Neighbor){entity, point_distance_squared(entity->position, view->center)});
            lacks_pinned |= view_pins(view, entity);
        }
    }
    return lacks_pinned;
}

static bool has_same_rules(const Survey *last, const View *view) {
    return last->world == view->world && last->player == view->player &&
           last->followed == view->followed && last->radius == view->radius &&
           last->watched_changes == view->watched_changes;
}

/* False if only a review can tell what is in view now. */
static bool follow_movement(const Round *round) {
    const Survey *last = round->last;
    const View *view = round->view;
    if (!has_same_rules(last, view)) return false;
    uint64_t center_moved = rounded_up_root(point_distance_squared(last->center, view->center));
    uint64_t moved = view->world->drift - last->drift + center_moved;
    uint64_t jumps = view->world->jump_count - last->jump_count;
    bool crowded = last->crowded_since;
    if (moved > (uint64_t)view->radius / 4 || jumps > JUMPS_KEPT ||
        (crowded ? round->now - last->crowded_since >= CROWDED_REVIEW_TICKS
                 : jumps > round->slots->in_view_count + JUMPS_ALWAYS_FOLLOWED))
        return false;

    round->found->count = 0;
    if (moved && !crowded) follow_edge(round, (int32_t)moved);
    if (follow_jumps(round)) return false; /* It may have to take another's place. */
    admit_found(round);
    return true;
}

static Round begin_round(Survey *survey, Slots *slots, const View *view, Viewing *viewing) {
    return (Round){.last = survey,
                   .slots = slots,
                   .view = view,
                   .entities_max = viewing->entities_max,
                   .found = &viewing->found,
                   .now = view->world->universe->tick,
                   .capacity = view_capacity(view, viewing->entities_max)};
}

void survey_gather(Survey *survey, Slots *slots, const View *view, Viewing *viewing,
                   const ViewFilter *filter, Neighbors *candidates) {
    Round round = begin_round(survey, slots, view, viewing);
    round.filter = filter;
    gather_nearest(&round);
    for (size_t i = 0; i < round.found->count; i++) ARRAY_PUSH(*candidates, round.found->items[i]);
}

void survey_update(Survey *survey, Slots *slots, const View *view, Viewing *viewing,
                   Neighbors *candidates, Stamp now) {
    const World *world = view->world;
    if (!world) return;
    Round round = begin_round(survey, slots, view, viewing);
    slots_begin_update(slots, round.capacity);
    slots_collect_changes(slots, world, now);
    if (candidates) {
        round.found = candidates;
        review(&round);
    } else if (!follow_movement(&round)) {
        gather_nearest(&round);
        review(&round);
    }
    slots_end_update(slots, now);
    *survey = (Survey){.world = world,
                       .player = view->player,
                       .followed = view->followed,
                       .center = view->center,
                       .radius = view->radius,
                       .watched_changes = view->watched_changes,
                       .drift = world->drift,
                       .jump_count = world->jump_count,
                       .crowded_since = survey->crowded_since,
                       .crowded_reach = survey->crowded_reach};
}
