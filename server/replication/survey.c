#include "server/replication/survey.h"

#include "support/numbers.h"

#include <math.h>

#define CROWDED_REVIEW_INTERVAL MILLIS(500)

enum {
    JUMPS_ALWAYS_FOLLOWED = 16,
    JUMPS_READ_PER_FOLLOWED = 32, /* Passing over one that is far away is that much cheaper. */
    SLOTS_ASKED_AT_ONCE = 64,
    PINNED = -1 /* As a distance, it is nearer than anything. */
};

/* One survey under way. */
typedef struct Round {
    Survey *last;
    Slots *slots;
    const View *view;
    Viewing *viewing;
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

static void add_found(const Round *round, Entity *entity) {
    ARRAY_PUSH(*round->found,
               (Neighbor){entity, ground_distance_squared(entity->position, round->view->center)});
}

/* Keeps the first of each entity in `found`. */
static void drop_repeats(const Round *round) {
    Neighbors *found = round->found;
    Viewing *viewing = round->viewing;
    while (viewing->listed.count < BITSET_WORDS(round->slots->universe->entities.by_index.count))
        ARRAY_PUSH(viewing->listed, 0);
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        EntityIndex entity = entity_index(found->items[i].entity);
        if (!bitset_has(viewing->listed.items, entity)) found->items[kept++] = found->items[i];
        bitset_add(viewing->listed.items, entity);
    }
    found->count = kept;
    for (size_t i = 0; i < kept; i++)
        bitset_remove(viewing->listed.items, entity_index(found->items[i].entity));
}

/* ---- The filter ---- */

/* Leaves in `ids` those that the filter refuses, adds them to `hidden`, and counts them. */
static size_t hide(const Round *round, uint64_t *ids, size_t count) {
    const ViewFilter *filter = &round->viewing->filter;
    if (count) count = filter->keep_hidden(filter->context, round->view->player, ids, count);
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(round->last->hidden, ids[i] & HANDLES_MAX);
    return count;
}

/* Takes those that the filter refuses out of `found`, from `first` on. */
static void sift_found(const Round *round, size_t first) {
    if (!round->viewing->filter.keep_hidden) return;
    Neighbors *found = round->found;
    Ids *asked = &round->viewing->asked;
    asked->count = 0;
    for (size_t i = first; i < found->count; i++)
        if (!view_owns_or_follows(round->view, found->items[i].entity))
            ARRAY_PUSH(*asked, found->items[i].entity->id);
    size_t refused_count = hide(round, asked->items, asked->count), dropped = 0;
    for (size_t i = first; i < found->count; i++) {
        found->items[i - dropped] = found->items[i];
        dropped += dropped < refused_count && found->items[i].entity->id == asked->items[dropped];
    }
    found->count -= dropped;
}

/* The same for those that are held. A few at a time, so that the next come in from memory while the
 * game answers. */
static void sift_held(const Round *round) {
    if (!round->viewing->filter.keep_hidden) return;
    Slots *slots = round->slots;
    const Handles *entities = &slots->universe->entities;
    const Handle *by_index = entities->by_index.items;
    uint64_t followed = round->view->followed, ids[SLOTS_ASKED_AT_ONCE];
    for (size_t first = 0, end; first < slots->count; first = end) {
        end = MIN(first + SLOTS_ASKED_AT_ONCE, slots->count);
        prefetch(slots->all + end, MIN(slots->count - end, SLOTS_ASKED_AT_ONCE) * sizeof(Slot));
        size_t count = 0;
        for (const Slot *slot = slots->all + first, *stop = slots->all + end; slot < stop; slot++)
            if (slot_is_in_view(slot) && !slot->owned && by_index[slot->entity].id != followed)
                ids[count++] = by_index[slot->entity].id;
        count = hide(round, ids, count);
        for (size_t i = 0; i < count; i++)
            slots_dismiss(slots, slots_find(slots, handles_find(entities, ids[i])));
    }
}

/* Moves those that are still in range from `hidden` to `found`. Another entity may have taken over
 * an index, but then it is new, so it is not held either. */
static void recall_hidden(const Round *round) {
    const View *view = round->view;
    for (size_t i = 0; i < round->last->hidden.count; i++) {
        Entity *entity = universe_entity_at(round->slots->universe, round->last->hidden.items[i]);
        if (entity && entity->world == view->world &&
            (ground_distance_squared(entity->position, view->center) <= squared(view->radius) ||
             view_pins(view, entity)))
            add_found(round, entity);
    }
    round->last->hidden.count = 0;
}

/* ---- Reviews ---- */

/* Takes `found` as those that should come into view, nearest first. */
static void admit_found(const Round *round) {
    Slots *slots = round->slots;
    neighbors_sort(round->found);
    for (size_t i = 0; i < round->found->count; i++) {
        Entity *entity = round->found->items[i].entity;
        if (slots->in_view_count < round->capacity &&
            slots_admit(slots, entity, view_owns(round->view, entity)))
            continue;
        note_crowding(round);
        return;
    }
}

/* Of too many, the nearest. */
static void gather_pinned(const Round *round) {
    Neighbors *found = round->found;
    size_t count_max = view_pinned_max(round->viewing->entities_max);
    view_list_pinned(round->view, found);
    sift_found(round, 0);
    if (found->count > count_max) neighbors_select(found, count_max);
    found->count = MIN(found->count, count_max);
    for (size_t i = 0; i < found->count; i++) found->items[i].distance_squared = PINNED;
    Entity *followed = world_find(round->view->world, round->view->followed);
    if (followed) ARRAY_PUSH(*found, (Neighbor){followed, PINNED - 1});
}

/* Leaves in `found` all that the view may hold within `reach`, and the pinned. */
static void gather(const Round *round, int32_t reach) {
    const View *view = round->view;
    Neighbors *found = round->found;
    found->count = round->last->hidden.count = 0;
    gather_pinned(round);
    size_t pinned_count = found->count, kept = pinned_count;
    grid_find(&view->world->grid, (Ring){view->center, 0, reach}, found);
    drop_repeats(round);
    for (size_t i = pinned_count; i < found->count; i++) {
        Neighbor neighbor = found->items[i];
        bool held = slots_find(round->slots, neighbor.entity);
        if (!held && neighbor.distance_squared > squared(view->radius)) continue;
        /* The same hysteresis for when the view is full and the farthest are cut. */
        if (held) neighbor.distance_squared -= 2 * neighbor.distance_squared / HYSTERESIS_DIVISOR;
        found->items[kept++] = neighbor;
    }
    found->count = kept;
    sift_found(round, pinned_count);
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
        slots_set_owned(slots, slot, view_owns(round->view, found->items[i].entity));
    }
    found->count = newcomers;
    for (Slot *slot = slots->all; slots->count && slot < slots->all + slots->count; slot++) {
        if (slot_is_in_view(slot) && !slot->confirmed) slots_dismiss(slots, slot);
        slot->confirmed = false;
    }
    admit_found(round);
}

/* ---- Following what has moved ---- */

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
    for (size_t i = 0; i < kept; i++) __builtin_prefetch(&found->items[i].entity->id);

    found->count = 0;
    for (size_t i = 0; i < kept; i++) {
        Neighbor neighbor = found->items[i];
        Slot *slot = slots_find(round->slots, neighbor.entity);
        bool is_inside = neighbor.distance_squared <= squared(view->radius);
        if (is_inside && !slot) found->items[found->count++] = neighbor;
        if (!is_inside && slot && !view_pins(view, neighbor.entity))
            slots_dismiss(round->slots, slot);
    }
}

static bool is_within(Point point, const View *view, int64_t reach) {
    return ground_distance_squared(point, view->center) <= squared(reach);
}

/* The same for those that jumped. False if so many did so nearby that a review is cheaper. */
static bool follow_jumps(const Round *round, int32_t moved) {
    const View *view = round->view;
    const Jumps *jumps = &view->world->jumps;
    int64_t reach = (int64_t)view_outer_radius(view) + moved;
    size_t allowed = round->slots->in_view_count + JUMPS_ALWAYS_FOLLOWED;
    if (round->last->crowded_since) allowed *= JUMPS_READ_PER_FOLLOWED;
    for (size_t i = round->last->jump_count - jumps->forgotten; i < jumps->kept.count; i++) {
        const Jump *jump = &jumps->kept.items[i];
        bool may_be_pinned =
            jump->owner && (jump->owner == view->player || jump->owner == ANY_OWNER);
        if (!may_be_pinned && !is_within(jump->from, view, reach) &&
            !is_within(jump->to, view, reach))
            continue;
        if (!allowed--) return false;
        Entity *entity = world_find(view->world, jump->entity);
        if (!entity) continue;
        Visibility visibility = view_judge(view, NULL, entity);
        Slot *slot = slots_find(round->slots, entity);
        if (slot && visibility == UNSEEN)
            slots_dismiss(round->slots, slot);
        else if (slot)
            slots_set_owned(round->slots, slot, view_owns(view, entity));
        else if (visibility == SEEN)
            add_found(round, entity);
    }
    return true;
}

/* Whether one that is pinned may have to take another's place. */
static bool crowds_out_pinned(const Round *round) {
    if (round->slots->in_view_count + round->found->count <= round->capacity) return false;
    for (size_t i = 0; i < round->found->count; i++)
        if (view_pins(round->view, round->found->items[i].entity)) return true;
    return false;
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
    uint64_t center_moved = rounded_up_root(ground_distance_squared(last->center, view->center));
    uint64_t moved = view->world->drift - last->drift + center_moved;
    uint64_t jumps = jumps_count(&view->world->jumps) - last->jump_count;
    size_t jumps_max =
        (size_t)JUMPS_READ_PER_FOLLOWED * (round->slots->in_view_count + JUMPS_ALWAYS_FOLLOWED);
    bool crowded = last->crowded_since;
    if (moved > (uint64_t)view->radius / 4 ||
        jumps > MIN(view->world->jumps.kept.count, jumps_max) ||
        (crowded && round->now - last->crowded_since >=
                        whole_ticks_in(CROWDED_REVIEW_INTERVAL, view->world->space.tick_rate)))
        return false;

    round->found->count = 0;
    if (moved && !crowded) follow_edge(round, (int32_t)moved);
    if (!follow_jumps(round, (int32_t)moved)) return false;
    recall_hidden(round);
    if (round->found->count > 1) drop_repeats(round);
    sift_found(round, 0);
    sift_held(round);
    if (crowds_out_pinned(round)) return false;
    admit_found(round);
    return true;
}

void survey_update(Survey *survey, Slots *slots, const View *view, Viewing *viewing) {
    const World *world = view->world;
    Round round = {.last = survey,
                   .slots = slots,
                   .view = view,
                   .viewing = viewing,
                   .found = &viewing->found,
                   .now = world->universe->tick,
                   .capacity = view_capacity(view, viewing->entities_max)};
    slots_begin_update(slots, world, round.capacity);
    if (!follow_movement(&round)) {
        gather_nearest(&round);
        review(&round);
    }
    slots_end_update(slots);
    survey->world = world;
    survey->player = view->player;
    survey->followed = view->followed;
    survey->center = view->center;
    survey->radius = view->radius;
    survey->watched_changes = view->watched_changes;
    survey->drift = world->drift;
    survey->jump_count = jumps_count(&world->jumps);
}

void survey_free(Survey *survey) {
    free(survey->hidden.items);
    *survey = (Survey){0};
}

void viewing_free(Viewing *viewing) {
    free(viewing->found.items);
    free(viewing->asked.items);
    free(viewing->listed.items);
}
