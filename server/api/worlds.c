/* The public calls on the server, its worlds and their timers. */
#include "server/api/handles.h"

#include <math.h>

static const double TIMER_SECONDS_MAX = 1e9;

void *freshet_server_data(FreshetServer *server) {
    return server ? server->data : NULL;
}

uint64_t freshet_tick(const FreshetServer *server) {
    return server ? server->universe.tick : 0;
}

bool freshet_post(FreshetServer *server, void (*run)(FreshetServer *server, void *data),
                  void *data) {
    return server && run && inbox_post(&server->inbox, (Post){run, data});
}

FreshetWorld freshet_home(FreshetServer *server) {
    return world_handle(server, server ? server->worlds.home : NULL);
}

FreshetWorld freshet_world_create(FreshetServer *server, const FreshetWorldOptions *options) {
    const FreshetWorldOptions chosen = options ? *options : (FreshetWorldOptions){0};
    if (!to_change(server, server, __func__)) return (FreshetWorld){0};
    Failure failure;
    World *found = worlds_add(server, &chosen, &failure);
    if (!found) MISUSE(server, "%s", failure.text);
    return world_handle(server, found);
}

void freshet_world_destroy(FreshetWorld world) {
    World *found = WORLD_TO_CHANGE(world);
    if (found && found == world.server->worlds.home)
        MISUSE(world.server, "the home world cannot be destroyed");
    else if (found)
        worlds_end(world.server, found);
}

bool freshet_world_hold(FreshetWorld world, bool held) {
    World *found = WORLD_TO_CHANGE(world);
    return found && worlds_hold(world.server, found, held);
}

bool freshet_world_exists(FreshetWorld world) {
    return world_of(world);
}

void *freshet_world_data(FreshetWorld world) {
    const World *found = world_of(world);
    if (found && !found->data) MISUSE(world.server, "the game's world_data_bytes is 0");
    return found ? found->data : NULL;
}

FreshetPoint freshet_world_size(FreshetWorld world) {
    const World *found = world_of(world);
    return found ? space_size(&found->space) : (FreshetPoint){0};
}

FreshetPoint freshet_world_origin(FreshetWorld world) {
    const World *found = world_of(world);
    return found ? space_origin(&found->space) : (FreshetPoint){0};
}

FreshetPoint freshet_spawn_point(FreshetWorld world) {
    World *found = WORLD_TO_CHANGE(world);
    return found ? point_units(worlds_spawn_point(&world.server->worlds, found), &found->space)
                 : (FreshetPoint){0};
}

double freshet_random(FreshetWorld world) {
    World *found = WORLD_TO_CHANGE(world);
    return found ? random_unit(&found->random) : 0;
}

size_t freshet_world_count(const FreshetServer *server) {
    return server ? server->worlds.list.count : 0;
}

FreshetWorld freshet_world_at(FreshetServer *server, size_t index) {
    return world_handle(
        server, index < freshet_world_count(server) ? server->worlds.list.items[index] : NULL);
}

size_t freshet_player_count(FreshetWorld world) {
    const World *found = world_of(world);
    return found ? found->players.count : 0;
}

FreshetPlayer freshet_player_at(FreshetWorld world, size_t index) {
    const World *found = world_of(world);
    return player_handle(
        world.server, found && index < found->players.count ? found->players.items[index] : NULL);
}

size_t freshet_entity_count(FreshetWorld world) {
    const World *found = world_of(world);
    return found ? found->entities.count : 0;
}

FreshetEntity freshet_entity_at(FreshetWorld world, size_t index) {
    const World *found = world_of(world);
    bool exists = found && index < found->entities.count;
    return entity_handle(world.server, exists ? found->entities.items[index] : NULL);
}

static int32_t query_steps(double units, const Space *space) {
    const double reach_max = 4.0 * WORLD_STEPS_MAX;
    return (int32_t)lround(CLAMP(units * space->resolution, -reach_max, reach_max));
}

size_t freshet_nearby(FreshetWorld world, FreshetPoint center, double radius, const char *kind,
                      FreshetEntity *found, size_t capacity) {
    Simulation *sim = world.server;
    World *place = world_of(world);
    if (!place || !CHECK_FINITE(sim, center) || !(radius >= 0)) return 0;
    const FreshetKind *wanted = kind ? kind_named(sim, __func__, kind) : NULL;
    if (kind && !wanted) return 0;

    /* Not clamped to the world, or a query from outside would find what is at the edge. */
    const Space *space = &place->space;
    FreshetPoint at = vector_minus(space_project(space, center), space_origin(space));
    Point steps = {query_steps(at.x, space), query_steps(at.y, space), query_steps(at.z, space)};
    NearestQuery query = {
        {steps, 0, query_steps(radius, space)}, space->has_height, wanted, capacity};
    grid_find_nearest(&place->grid, &query, &sim->neighbors);
    for (size_t i = 0; i < sim->neighbors.count; i++)
        found[i] = entity_handle(sim, sim->neighbors.items[i].entity);
    return sim->neighbors.count;
}

static bool is_duration(double seconds) {
    return seconds >= 0 && seconds <= TIMER_SECONDS_MAX;
}

FreshetTimer freshet_timer_start(FreshetWorld world, const FreshetTimerOptions *options) {
    FreshetTimer timer = {world.server, 0};
    World *place = WORLD_TO_CHANGE(world);
    if (!place) return timer;
    if (!options || !options->run) {
        MISUSE(world.server, "needs a run function");
        return timer;
    }
    if (!is_duration(options->after_seconds) || !is_duration(options->every_seconds)) {
        MISUSE(world.server, "after_seconds and every_seconds are 0 to %g", TIMER_SECONDS_MAX);
        return timer;
    }
    /* The margin lets a game write a tick as 0.0166. */
    if (options->every_seconds > 0 && options->every_seconds * place->space.tick_rate < 0.99)
        MISUSE(world.server, "every_seconds is %g, and a timer runs once a tick at most",
               options->every_seconds);

    Entity *entity = entity_of(options->entity);
    Player *player = player_of(options->player);
    if ((options->entity.id && !entity) || (options->player.id && !player)) return timer;
    TimerLink **subjects[TIMER_SUBJECTS] = {&place->timers, entity ? &entity->timers : NULL,
                                            player ? &player->timers : NULL};
    timer.id =
        timers_start(&world.server->timers, world, options, freshet_tick(world.server), subjects);
    if (!timer.id) MISUSE(world.server, "a server has %d timers at most", HANDLES_MAX);
    return timer;
}

void freshet_timer_cancel(FreshetTimer timer) {
    if (timer.server) timers_cancel(&timer.server->timers, timer.id);
}
