/* The shortcuts that keep views cheap, each against the plain way of finding the same thing. */
#include "server/replication/survey.h"
#include "server/world/world.h"
#include "support/random.h"
#include "tests/helpers/check.h"

enum {
    SIDE = 3000 * EIGHTHS_PER_UNIT,
    RADIUS = 600 * EIGHTHS_PER_UNIT,
    PLAYER = 1
};

static const FreshetKind DOT = {.name = "dot", .weight = 1};

typedef struct Rig {
    Random random;
    Universe universe;
    World world, elsewhere;
    View view;
    Viewing viewing;
    Survey survey;
    Slots slots;
    Ids arrived;
} Rig;

static Point anywhere(Rig *rig) {
    int32_t x = (int32_t)random_below(&rig->random, SIDE + 1);
    return (Point){x, (int32_t)random_below(&rig->random, SIDE + 1)};
}

static Entity *anyone(Rig *rig, const World *world) {
    return world->entities.items[random_below(&rig->random, (uint32_t)world->entities.count)];
}

static void rig_start(Rig *rig, uint64_t seed, size_t entities, size_t in_view_max) {
    *rig = (Rig){.random = {seed}, .universe.tick = 1, .viewing.entities_max = in_view_max};
    rig->world = world_create(&rig->universe, FLAT_SPACE(SIDE));
    rig->elsewhere = world_create(&rig->universe, FLAT_SPACE(SIDE));
    for (size_t i = 0; i < entities; i++) world_spawn(&rig->world, &DOT, anywhere(rig));
    rig->view = (View){.world = &rig->world,
                       .player = PLAYER,
                       .followed = anyone(rig, &rig->world)->id,
                       .radius = RADIUS};
}

static void rig_stop(Rig *rig) {
    world_free(&rig->world);
    world_free(&rig->elsewhere);
    slots_free(&rig->slots);
    view_free(&rig->view);
    universe_free(&rig->universe);
    survey_free(&rig->survey);
    viewing_free(&rig->viewing);
    free(rig->arrived.items);
}

static void deliver_everything(Rig *rig) {
    Slots *slots = &rig->slots;
    for (Turn turn; slots_take(slots, &slots->own_queue, &turn) ||
                    slots_take(slots, &slots->others_queue, &turn);) {
        slots_on_sent(slots, &turn.slot, 1);
        slots_on_outcome(slots, &turn.slot, 1, rig->universe.tick, true);
    }
}

static void survey(Rig *rig) {
    view_refresh(&rig->view);
    survey_update(&rig->survey, &rig->slots, &rig->view, &rig->viewing);
}

static void advance(Rig *rig) {
    rig->universe.tick++;
    world_advance(&rig->world, &rig->arrived);
}

static void walk_somewhere(Rig *rig, Entity *entity) {
    Point to = anywhere(rig);
    entity_walk(entity, &to, 1, 200 + random_below(&rig->random, 3000));
}

static void toggle_owner(Rig *rig, Entity *entity) {
    world_set_owner(entity, ids_remove(&rig->view.owned, entity->id) ? 0 : PLAYER);
    if (entity->owner) ARRAY_PUSH(rig->view.owned, entity->id);
}

static void stir(Rig *rig) {
    Entity *entity = anyone(rig, &rig->world),
           *followed = world_find(&rig->world, rig->view.followed);
    switch (random_below(&rig->random, 40)) {
    case 0: entity_teleport(entity, anywhere(rig)); break;
    case 1: world_remove(entity); break;
    case 2:
    case 3: world_spawn(&rig->world, &DOT, anywhere(rig)); break;
    case 4: world_adopt(&rig->elsewhere, entity, entity->position); break;
    case 5:
        if (rig->elsewhere.entities.count)
            world_adopt(&rig->world, anyone(rig, &rig->elsewhere), anywhere(rig));
        break;
    case 6: toggle_owner(rig, entity); break;
    case 7:
        if (followed)
            walk_somewhere(rig, followed);
        else
            rig->view.followed = entity->id;
        break;
    default: walk_somewhere(rig, entity);
    }
}

/* Each entity is hidden for a third of the time, in spells of its own. */
static size_t hide_some(void *universe, uint64_t player, uint64_t *entities, size_t count) {
    (void)player;
    size_t hidden_count = 0;
    for (size_t i = 0; i < count; i++)
        if ((((Universe *)universe)->tick + 7 * entities[i]) / 20 % 3 == 0)
            entities[hidden_count++] = entities[i];
    return hidden_count;
}

Test(survey, holds_what_judging_every_entity_would) {
    for (uint64_t seed = 1; seed <= 8; seed++) {
        Rig rig;
        rig_start(&rig, seed, 300, 2048);
        if (seed > 4) rig.viewing.filter = (ViewFilter){hide_some, &rig.universe};
        for (int i = 0; seed % 2 == 0 && i < 30; i++)
            view_watch(&rig.view, anyone(&rig, &rig.world)->id, true);
        for (int round = 0; round < 600; round++) {
            for (uint32_t ticks = 1 + random_below(&rig.random, 4); ticks; ticks--) {
                advance(&rig);
                stir(&rig);
            }
            bool expected[1024] = {0};
            size_t count = rig.world.entities.count, expected_count = 0;
            for (size_t i = 0; i < count; i++) {
                const Entity *entity = rig.world.entities.items[i];
                Visibility visibility = view_judge(&rig.view, &rig.viewing.filter, entity);
                expected[i] = visibility == SEEN ||
                              (visibility == SEEN_IF_HELD && slots_find(&rig.slots, entity));
                expected_count += expected[i];
            }
            survey(&rig);
            for (size_t i = 0; i < count; i++) {
                const Entity *entity = rig.world.entities.items[i];
                const Slot *slot = slots_find(&rig.slots, entity);
                assert_int(slot != NULL, expected[i]);
                if (!slot) continue;
                assert_int(slot->owned, entity->owner == PLAYER);
                if (entity->changed_at > rig.slots.updated_before) assert_int(slot->copies, 0);
            }
            assert_int(rig.slots.in_view_count, expected_count);
            if (round % 3) deliver_everything(&rig);
        }
        rig_stop(&rig);
    }
}

Test(survey, a_crowded_view_keeps_the_nearest_and_makes_room_for_its_own) {
    Rig rig;
    rig_start(&rig, 1, 3000, 40);
    for (int round = 0; round < 20; round++) {
        Entity *own = anyone(&rig, &rig.world);
        toggle_owner(&rig, own);
        walk_somewhere(&rig, world_find(&rig.world, rig.view.followed));
        for (int tick = 0; tick < TICKS_PER_SECOND; tick++) {
            advance(&rig);
            survey(&rig);
            deliver_everything(&rig);
            assert_int(rig.slots.in_view_count, 40);
            cr_assert(slots_find(&rig.slots, own));
            if (tick == 10)
                entity_move(world_find(&rig.world, rig.view.followed), (Point){0}, (Point){0});
        }
        toggle_owner(&rig, own);

        Neighbors nearest = {0};
        grid_find(&rig.world.grid, (Ring){rig.view.center, 0, RADIUS}, &nearest);
        neighbors_sort(&nearest);
        /* The last few places are subject to hysteresis. */
        for (size_t i = 0; i < 25; i++) cr_assert(slots_find(&rig.slots, nearest.items[i].entity));
        free(nearest.items);
    }
    rig_stop(&rig);
}

Test(survey, the_grid_finds_exactly_a_ring_as_it_fills) {
    Rig rig;
    rig_start(&rig, 1, 1, 1);
    Neighbors found = {0};
    for (int round = 0; round < 300; round++) {
        for (int i = 0; i < 10; i++) world_spawn(&rig.world, &DOT, anywhere(&rig));
        Point center = anywhere(&rig);
        int32_t outer = (int32_t)random_below(&rig.random, SIDE);
        Ring ring = {{2 * center.x - SIDE / 2, center.y},
                     (int32_t)random_below(&rig.random, outer + 1),
                     outer};
        size_t expected = 0;
        for (size_t i = 0; i < rig.world.entities.count; i++) {
            int64_t away =
                point_distance_squared(rig.world.entities.items[i]->position, ring.center);
            expected += away >= squared(ring.inner) && away <= squared(ring.outer);
        }
        found.count = 0;
        grid_find(&rig.world.grid, ring, &found);
        assert_int(found.count, expected);
    }
    free(found.items);
    rig_stop(&rig);
}
