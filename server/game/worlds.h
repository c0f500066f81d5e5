/* The game's worlds, and where players appear in them. */
#pragma once

#include "server/game/callback.h"
#include "server/world/world.h"

typedef struct SpawnRule {
    bool random;
    FreshetPoint point;
} SpawnRule;

typedef struct Worlds {
    Handles ids;
    ARRAY(World *) list;
    World *home;
    size_t held_count;
    SpawnRule spawn;
    Random seeds;
    Ids scratch;
} Worlds;

bool spawn_rule_parse(const char *text, SpawnRule *rule, Failure *failure);
Point worlds_spawn_point(const Worlds *worlds, World *world);

/* What an open view shows. It draws no random number, so watching cannot change a seeded game. */
Point worlds_home_center(const Worlds *worlds);

/* The space that such a world has, with the game's and the operator's defaults. */
bool worlds_plan(const Simulation *sim, const FreshetWorldOptions *options, Space *space,
                 Failure *failure);
World *worlds_add(Simulation *sim, const FreshetWorldOptions *options, Failure *failure);

/* Runs on_world_end, removes the entities and sends the players home. */
void worlds_end(Simulation *sim, World *world);

/* Whether a stop waits for it. False if it is too late to hold it. */
bool worlds_hold(Simulation *sim, World *world, bool is_held);

void worlds_tick(Simulation *sim);

/* Moves the entities to where they are in the present tick, and runs on_arrive. */
void worlds_advance(Simulation *sim);

void worlds_free(Worlds *worlds);
