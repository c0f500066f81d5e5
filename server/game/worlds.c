#include "server/game/worlds.h"

#include "server/game/calls.h"
#include "server/game/simulation.h"
#include "support/c_locale.h"

#include <math.h>
#include <string.h>

bool spawn_rule_parse(const char *text, SpawnRule *rule, Failure *failure) {
    *rule = (SpawnRule){.random = !strcmp(text, "random")};
    if (rule->random) return true;
    char *comma, *end = NULL;
    rule->point.x = c_strtod(text, &comma);
    if (comma != text && *comma == ',') rule->point.y = c_strtod(comma + 1, &end);
    return (end && end != comma + 1 && !*end && isfinite(rule->point.x + rule->point.y)) ||
           fail(failure, "spawn takes X,Y or 'random', not '%s'", text);
}

static int32_t random_whole_unit(Random *random, int32_t bound) {
    return (int32_t)random_below(random, bound / EIGHTHS_PER_UNIT) * EIGHTHS_PER_UNIT;
}

Point worlds_spawn_point(const Worlds *worlds, World *world) {
    if (!worlds->spawn.random) return point_within(worlds->spawn.point, world->bounds);
    int32_t x = random_whole_unit(&world->random, world->bounds.x);
    return (Point){x, random_whole_unit(&world->random, world->bounds.y)};
}

Point worlds_home_center(const Worlds *worlds) {
    Point bounds = worlds->home->bounds;
    return worlds->spawn.random ? (Point){bounds.x / 2, bounds.y / 2}
                                : point_within(worlds->spawn.point, bounds);
}

static int32_t side_eighths(const Simulation *sim, uint32_t units) {
    return (int32_t)(units ? units : sim->options.world_size) * EIGHTHS_PER_UNIT;
}

World *worlds_add(Simulation *sim, const FreshetWorldOptions *options) {
    Worlds *worlds = &sim->worlds;
    World *world = NEW(World);
    uint64_t id = handles_add(&worlds->ids, world);
    if (!id) {
        free(world);
        return NULL;
    }
    *world = world_create(&sim->universe, (Point){side_eighths(sim, options->width),
                                                  side_eighths(sim, options->height)});
    world->id = id;
    world->random = (Random){options->seed ? options->seed : random_next(&worlds->seeds)};
    world->made_while_stopping = sim->stopping;
    if (sim->game->world_data_bytes) world->data = allocate(1, sim->game->world_data_bytes);
    world->index = worlds->list.count;
    ARRAY_PUSH(worlds->list, world);
    return world;
}

static void unlist(Worlds *worlds, const World *world) {
    if (world->index >= worlds->list.count || worlds->list.items[world->index] != world) return;
    worlds->list.items[worlds->list.count - 1]->index = world->index;
    ARRAY_SWAP_REMOVE(worlds->list, world->index);
}

void worlds_end(Simulation *sim, World *world) {
    Worlds *worlds = &sim->worlds;
    /* A world counts during on_world_end, unless the game is destroying every world. */
    if (world->ending) {
        unlist(worlds, world);
        return;
    }
    world->ending = true;
    /* A game that answers each end with a new world would never let the server stop. */
    if (!world->made_while_stopping) call_on_world_end(sim, world);

    while (world->entities.count)
        entity_remove(sim, world->entities.items[world->entities.count - 1]);
    while (world->players.count) player_send_home(sim, world->players.items[0]);
    for (size_t i = 0; i < sim->leaving.count; i++)
        if (sim->leaving.items[i]->view.world == world)
            player_send_home(sim, sim->leaving.items[i]);
    unlist(worlds, world);
    timers_cancel_all(&sim->timers, &world->timers);
    handles_remove(&worlds->ids, world->id);
    if (world == worlds->home) worlds->home = NULL;
    callback_retire(sim, free, world->data);
    world_free(world);
    free(world);
}

/* The game may create and destroy worlds from its callback, so this goes by ids. */
void worlds_tick(Simulation *sim) {
    Worlds *worlds = &sim->worlds;
    Ids *ids = &worlds->scratch;
    ids->count = 0;
    for (size_t i = 0; i < worlds->list.count; i++) ARRAY_PUSH(*ids, worlds->list.items[i]->id);
    for (size_t i = 0; i < ids->count; i++) {
        const World *world = handles_find(&worlds->ids, ids->items[i]);
        if (world) call_on_tick(sim, world);
    }
}

void worlds_advance(Simulation *sim) {
    Worlds *worlds = &sim->worlds;
    Ids *arrivals = &worlds->scratch;
    arrivals->count = 0;
    for (size_t i = 0; i < worlds->list.count; i++) world_advance(worlds->list.items[i], arrivals);
    for (size_t i = 0; i < arrivals->count; i++) {
        const Entity *entity = handles_find(&sim->universe.entities, arrivals->items[i]);
        if (entity) call_on_arrive(sim, entity);
    }
}

void worlds_free(Worlds *worlds) {
    handles_free(&worlds->ids);
    free(worlds->list.items);
    free(worlds->scratch.items);
}
