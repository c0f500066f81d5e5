/* A world is a bounded space with entities on it. It knows nothing of the network. */
#pragma once

#include "server/world/grid.h"
#include "server/world/handles.h"
#include "support/random.h"

/* What watching needs of an entity. It is kept apart, since a game may watch more entities at once
 * than the cache holds. */
typedef struct Watchable {
    const struct World *world;
    bool was_watched; /* By any view, at any time. */
} Watchable;

/* What a server's worlds share. */
typedef struct Universe {
    Stamp tick; /* The one being made: every change until it is sent belongs to it. */
    Handles entities;
    ARRAY(Watchable) watchables; /* By entity. */
    Changes changes;
} Universe;

void universe_free(Universe *universe);

/* NULL while no entity has that index. */
static inline Entity *universe_entity_at(const Universe *universe, EntityIndex index) {
    return universe->entities.by_index.items[index].object;
}

/* The entity must exist. */
static inline Watchable *universe_watchable(const Universe *universe, uint64_t entity) {
    return &universe->watchables.items[entity & HANDLES_MAX];
}

/* Where the players' views were at one moment of a tick. */
typedef struct ViewCenters {
    Grid grid;
    Stamp updated_at;
    int64_t error; /* None has jumped further since, in steps. */
    int32_t radius_max;
} ViewCenters;

typedef struct World {
    Universe *universe;
    Space space;
    Grid grid;
    ARRAY(Entity *) entities;
    ARRAY(Entity *) movers; /* Those that are not at rest; the others cost nothing in a tick. */

    /* Between two moments, an entity has moved no further than the drift has grown, or it is among
     * the jumps since. */
    uint64_t drift; /* In steps on the ground. */
    Jumps jumps;
    ViewCenters view_centers;

    /* These are for game/, and nothing in this folder uses them. */
    uint64_t id;
    size_t index; /* Among the server's worlds. */
    ARRAY(struct Player *) players;
    Random random;
    struct TimerLink *timers; /* Those that end with it. */
    void *data;
    struct Match *match;
    bool ending, made_while_stopping, is_held;
} World;

typedef ARRAY(uint64_t) Ids;

World world_create(Universe *universe, const Space *space);

/* Removes the entities that are left. */
void world_free(World *world);

/* NULL when the server has HANDLES_MAX entities. */
Entity *world_spawn(World *world, const FreshetKind *kind, Point at);
void world_remove(Entity *entity);

/* Entities that go together are often too many for the cache, and mostly go in the order that they
 * came. So this fetches what the next few removals would wait for. */
void world_prefetch_removals(const Entity *entity);

/* Takes an entity from its world, and puts it at rest in this one. */
void world_adopt(World *world, Entity *entity, Point at);

/* `owner` is a player's id, or 0. The caller keeps the views' lists of what they own. */
void world_set_owner(Entity *entity, uint64_t owner);

/* NULL unless it exists and is in this world. */
Entity *world_find(const World *world, uint64_t id);

/* Starts a segment at the current tick. */
void world_set_motion(Entity *entity, const Motion *motion);

bool ids_remove(Ids *ids, uint64_t id);

/* movement.c. The ways to move, each turned into segments. An order that changes nothing sends
 * nothing. */
void entity_walk(Entity *entity, const Point *waypoints, size_t count, uint32_t speed);
void entity_move(Entity *entity, Point velocity, Point acceleration); /* Zeros stop it. */
void entity_teleport(Entity *entity, Point to);
void entity_face(Entity *entity, double radians);
void entity_rotate(Entity *entity, FreshetRotation unit);
void entity_place(Entity *entity, FreshetPoint position, FreshetPoint velocity, double tolerance);

/* What the game last set, if the segment has only rounded it. */
double entity_facing_radians(const Entity *entity);
FreshetRotation entity_rotation(const Entity *entity);

/* Whether the game's own physics set its position in this tick or the last. */
bool entity_is_placed(const Entity *entity);

/* In units, as the game reads them. */
FreshetPoint entity_exact_position(const Entity *entity);
FreshetPoint entity_exact_velocity(const Entity *entity);

/* Brings every position up to the current tick, and appends the entities that have arrived. */
void world_advance(World *world, Ids *arrived);
