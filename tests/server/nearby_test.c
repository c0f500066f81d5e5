/* freshet_nearby against a plain loop, while entities pile up, scatter and go. */
#include "tests/helpers/scenario.h"

#include <math.h>

enum {
    POPULATION_MAX = 1200
};

static Neighbors nearest_by_loop(Scenario *run, FreshetWorld world, FreshetPoint center,
                                 double radius, const char *kind) {
    Neighbors all = {0};
    for (size_t i = 0; i < freshet_entity_count(world); i++) {
        FreshetEntity entity = freshet_entity_at(world, i);
        FreshetPoint at = freshet_position(entity);
        int64_t away = squared(llround((at.x - center.x) * EIGHTHS_PER_UNIT)) +
                       squared(llround((at.y - center.y) * EIGHTHS_PER_UNIT));
        if (away <= squared(llround(radius * EIGHTHS_PER_UNIT)) &&
            (!kind || freshet_is(entity, kind)))
            ARRAY_PUSH(all,
                       (Neighbor){handles_find(&run->server->universe.entities, entity.id), away});
    }
    neighbors_sort(&all);
    return all;
}

/* On one spot, in a town, on the far edge or anywhere. */
static FreshetPoint somewhere(Random *random, uint32_t side) {
    const uint32_t spreads[] = {1, 64, side, 2 * side};
    uint32_t spread = spreads[random_below(random, COUNT_OF(spreads))];
    double low = spread < side ? floor(side / 2.0) : 0, x = low + random_below(random, spread);
    return AT(x, low + random_below(random, spread));
}

static void stir(Random *random, FreshetWorld world, uint32_t side, bool grows) {
    size_t count = freshet_entity_count(world);
    FreshetEntity any = freshet_entity_at(world, random_below(random, (uint32_t)count + 1));
    if (random_chance(random, 0.5))
        freshet_teleport(any, somewhere(random, side));
    else if (grows)
        freshet_spawn(world, random_chance(random, 0.02) ? "thing" : "dot",
                      somewhere(random, side));
    else
        freshet_remove(any);
}

Test(nearby, finds_what_a_loop_would) {
    static FreshetEntity found[POPULATION_MAX];
    const char *const kinds[] = {NULL, "dot", "thing"};
    const size_t capacities[] = {0, 1, 5, POPULATION_MAX};
    const uint32_t sides[] = {3, 1024, 524288};
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Random *random = &run->random;
    for (const uint32_t *side = sides; side < sides + COUNT_OF(sides); side++) {
        FreshetWorld world = freshet_world_create(
            run->server, &(FreshetWorldOptions){.width = *side, .height = *side});
        for (int round = 0; round < 400; round++) {
            for (int i = 0; i < 10; i++) stir(random, world, *side, round < 200);
            FreshetPoint center = somewhere(random, *side);
            double radius = random_below(random, round % 2 ? 40 : 2 * *side);
            const char *kind = kinds[random_below(random, COUNT_OF(kinds))];
            size_t capacity = capacities[random_below(random, COUNT_OF(capacities))];

            Neighbors expected = nearest_by_loop(run, world, center, radius, kind);
            size_t count = freshet_nearby(world, center, radius, kind, found, capacity);
            assert_int(count, MIN(expected.count, capacity));
            for (size_t i = 0; i < count; i++)
                assert_int(found[i].id, expected.items[i].entity->id);
            free(expected.items);
        }
    }
    scenario_stop(run);
}

Test(nearby, the_radius_is_exact_across_the_largest_world) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetWorld world = freshet_world_create(
        run->server, &(FreshetWorldOptions){.width = 524288, .height = 524288});
    FreshetEntity found;
    freshet_spawn(world, "dot", AT(300003, 400004));
    assert_int(freshet_nearby(world, AT(0, 0), 500005, NULL, &found, 1), 1);
    assert_int(freshet_nearby(world, AT(0, 0), 500004.875, NULL, &found, 1), 0);
    scenario_stop(run);
}
