#include "server/world/world.h"

#include "server/world/history.h"

void universe_free(Universe *universe) {
    handles_free(&universe->entities);
    free(universe->watchables.items);
    free(universe->changes.latest.items);
}

World world_create(Universe *universe, const Space *space) {
    return (World){.universe = universe,
                   .space = *space,
                   .grid = grid_create(space->bounds),
                   .view_centers.grid = grid_create(space->bounds)};
}

void world_free(World *world) {
    while (world->entities.count) world_remove(world->entities.items[0]);
    grid_free(&world->grid);
    grid_free(&world->view_centers.grid);
    free(world->entities.items);
    free(world->movers.items);
    free(world->jumps.kept.items);
    free(world->players.items);
}

static void stop_moving(Entity *entity) {
    World *world = entity->world;
    world->movers.items[world->movers.count - 1]->mover_index = entity->mover_index;
    ARRAY_SWAP_REMOVE(world->movers, entity->mover_index);
    ARRAY_TRIM(world->movers, 16);
}

static void note_jump(const Entity *entity, Point to, uint64_t owner) {
    if (entity->was_followed)
        entity->world->view_centers.error +=
            abs(to.x - entity->position.x) + abs(to.y - entity->position.y);
    jumps_add(&entity->world->jumps, (Jump){entity->position, to, entity->id, owner});
}

void world_set_owner(Entity *entity, uint64_t owner) {
    if (entity->owner) note_jump(entity, entity->position, entity->owner);
    entity->owner = owner;
    if (owner) note_jump(entity, entity->position, owner);
}

void world_set_motion(Entity *entity, const Motion *motion) {
    World *world = entity->world;
    bool moved = entity->motion.type != MOTION_REST, moves = motion->type != MOTION_REST;
    if (moved && !moves) stop_moving(entity);
    if (!moved && moves) {
        entity->mover_index = (uint32_t)world->movers.count;
        ARRAY_PUSH(world->movers, entity);
    }
    entity->motion = *motion;
    entity->keeps_course = false;
    entity->moved_at = entity->changed_at = world->universe->tick;
    entity_note_change(entity, entity->moved_at);
    if (!point_equal(entity->position, motion->from)) note_jump(entity, motion->from, 0);
    grid_move(&world->grid, entity, motion->from);
    if (entity->history) history_add(entity->history, motion, entity->moved_at);
}

static void enter(World *world, Entity *entity, Point at) {
    entity->world = world;
    universe_watchable(world->universe, entity->id)->world = world;
    entity->position = at;
    entity->index = (uint32_t)world->entities.count;
    ARRAY_PUSH(world->entities, entity);
    grid_insert(&world->grid, entity);
    if (entity->kind->rewind) entity->history = history_create(&world->space);

    Motion rest = motion_then_rest(&entity->motion, (Tick)world->universe->tick, &world->space);
    rest.from = at;
    entity->motion = rest;
    world_set_motion(entity, &rest);
}

static void leave(Entity *entity) {
    World *world = entity->world;
    if (entity->motion.type != MOTION_REST) stop_moving(entity);
    grid_remove(entity);
    world->entities.items[world->entities.count - 1]->index = entity->index;
    ARRAY_SWAP_REMOVE(world->entities, entity->index);
    ARRAY_TRIM(world->entities, 16);
}

Entity *world_spawn(World *world, const FreshetKind *kind, Point at) {
    Entity *entity = entity_create(kind, world->universe->tick);
    entity->id = handles_add(&world->universe->entities, entity);
    if (!entity->id) {
        entity_destroy(entity);
        return NULL;
    }
    Universe *universe = world->universe;
    while (universe->watchables.count <= entity_index(entity))
        ARRAY_PUSH(universe->watchables, (Watchable){0});
    universe_watchable(universe, entity->id)->was_watched = false;
    entity->changes = &universe->changes;
    enter(world, entity, at);
    note_jump(entity, at, 0);
    return entity;
}

static const Entity *spawned_after(const Entity *entity, EntityIndex places) {
    const Universe *universe = entity->world->universe;
    EntityIndex index = entity_index(entity) + places;
    return index < universe->entities.by_index.count ? universe_entity_at(universe, index) : NULL;
}

void world_prefetch_removals(const Entity *entity) {
    const Entity *next = spawned_after(entity, 4), *later = spawned_after(entity, 12);
    if (later) prefetch((const char *)later - CACHE_LINE_BYTES, sizeof *later + CACHE_LINE_BYTES);
    if (next) grid_prefetch_place(next);
    const World *world = entity->world;
    if (world->entities.count > 8)
        __builtin_prefetch(&world->entities.items[world->entities.count - 8]->index);
}

void world_remove(Entity *entity) {
    leave(entity);
    entity_note_change(entity, entity->world->universe->tick);
    handles_remove(&entity->world->universe->entities, entity->id);
    entity_destroy(entity);
}

void world_adopt(World *world, Entity *entity, Point at) {
    leave(entity);
    free(entity->path);
    free(entity->history);
    entity->path = NULL;
    if (entity->placement) entity->placement->at = 0;
    entity->teleported_at = world->universe->tick;
    enter(world, entity, at);
    if (entity->was_followed) world->view_centers.updated_at = 0; /* Followers may await it. */
    note_jump(entity, at, ANY_OWNER);                             /* Any view may be watching it. */
}

Entity *world_find(const World *world, uint64_t id) {
    Entity *entity = handles_find(&world->universe->entities, id);
    return entity && entity->world == world ? entity : NULL;
}

bool ids_remove(Ids *ids, uint64_t id) {
    for (size_t i = ids->count; i--;) {
        if (ids->items[i] != id) continue;
        ARRAY_SWAP_REMOVE(*ids, i);
        return true;
    }
    return false;
}
