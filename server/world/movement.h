/* The ways to move, each turned into segments. An order that changes nothing sends nothing. */
#pragma once

#include "server/world/world.h"

void entity_walk(Entity *entity, const Point *waypoints, size_t count, uint32_t speed);
void entity_move(Entity *entity, Point velocity); /* Zero stops it. */
void entity_teleport(Entity *entity, Point to);
void entity_face(Entity *entity, uint16_t facing);
void entity_place(Entity *entity, FreshetPoint position, FreshetPoint velocity, double tolerance);

/* Whether the game's own physics set its position in this tick or the last. */
bool entity_is_placed(const Entity *entity);

/* Brings every position up to the current tick, and appends the entities that have arrived. */
void world_advance(World *world, Ids *arrived);
