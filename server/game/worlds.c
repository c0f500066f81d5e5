#include "server/game/worlds.h"

#include "server/game/calls.h"
#include "server/game/simulation.h"
#include "support/c_locale.h"

#include <math.h>
#include <string.h>

bool spawn_rule_parse(const char *text, SpawnRule *rule, Failure *failure) {
    *rule = (SpawnRule){.random = !strcmp(text, "random")};
    if (rule->random) return true;
    double *axes[] = {&rule->point.x, &rule->point.y, &rule->point.z};
    const char *next = text;
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        char *end;
        *axes[i] = c_strtod(next, &end);
        if (end == next || !isfinite(*axes[i])) break;
        if (i && !*end) return true;
        if (*end != ',') break;
        next = end + 1;
    }
    return fail(failure, "spawn takes X,Y or X,Y,Z or 'random', not '%s'", text);
}

static int32_t random_whole_unit(World *world, int32_t bound) {
    int32_t resolution = world->space.resolution;
    return (int32_t)random_below(&world->random, bound / resolution) * resolution;
}

/* On the ground, which is at a height of 0 if the world has that. */
static Point on_the_ground(int32_t x, int32_t y, const Space *space) {
    return (Point){x, y, point_within((FreshetPoint){0}, space).z};
}

Point worlds_spawn_point(const Worlds *worlds, World *world) {
    const Space *space = &world->space;
    if (!worlds->spawn.random) return point_within(worlds->spawn.point, space);
    int32_t x = random_whole_unit(world, space->bounds.x);
    return on_the_ground(x, random_whole_unit(world, space->bounds.y), space);
}

Point worlds_home_center(const Worlds *worlds) {
    const Space *space = &worlds->home->space;
    return worlds->spawn.random ? on_the_ground(space->bounds.x / 2, space->bounds.y / 2, space)
                                : point_within(worlds->spawn.point, space);
}

bool worlds_plan(const Simulation *sim, const FreshetWorldOptions *options, Space *space,
                 Failure *failure) {
    uint32_t side = sim->options.world_size;
    uint32_t depth = options->depth ? options->depth : sim->game->world_depth;
    FreshetPoint size = {options->width ? options->width : side,
                         options->height ? options->height : side, depth ? depth : side};
    *space = sim->schema->space;
    if (depth && !space->has_height) return fail(failure, "a world's depth needs .axes = 3");
    return space_set_world(space, options->origin ? *options->origin : sim->game->world_origin,
                           size, failure);
}

World *worlds_add(Simulation *sim, const FreshetWorldOptions *options, Failure *failure) {
    Worlds *worlds = &sim->worlds;
    Space space;
    if (!worlds_plan(sim, options, &space, failure)) return NULL;
    World *world = NEW(World);
    uint64_t id = handles_add(&worlds->ids, world);
    if (!id) {
        free(world);
        failure_set(failure, "a server has %d worlds at most", HANDLES_MAX);
        return NULL;
    }
    *world = world_create(&sim->universe, &space);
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

bool worlds_hold(Simulation *sim, World *world, bool is_held) {
    if (world->is_held == is_held) return true;
    if (is_held && (sim->draining || world->ending)) return false;
    world->is_held = is_held;
    sim->worlds.held_count += is_held ? 1 : -1;
    if (world->match && !world->ending) sim->match_listener->on_world_changed(sim, world);
    return true;
}

/* The game did not move these players here itself, so it cannot be expected to save what they
 * brought. */
static void send_seated_players_home(Simulation *sim, const World *world) {
    while (world->players.count) {
        Player *player = world->players.items[0];
        const Ids *owned = &player->view.owned;
        for (size_t i = owned->count; i--;) {
            Entity *entity = handles_find(&sim->universe.entities, owned->items[i]);
            if (!entity->was_brought) entity_remove(sim, entity);
        }
        player_send_home(sim, player);
    }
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

    if (world->match) send_seated_players_home(sim, world);
    while (world->entities.count)
        entity_remove(sim, world->entities.items[world->entities.count - 1]);
    while (world->players.count) player_send_home(sim, world->players.items[0]);
    for (size_t i = 0; i < sim->leaving.count; i++)
        if (sim->leaving.items[i]->view.world == world)
            player_send_home(sim, sim->leaving.items[i]);
    worlds_hold(sim, world, false);
    if (world->match) sim->match_listener->on_world_changed(sim, world);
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
