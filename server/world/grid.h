/* Entities by square cell, to find those near a point. */
#pragma once

#include "server/world/entity.h"
#include "support/memory.h"

typedef struct Grid {
    unsigned cell_shift; /* A cell's side is 2 to this, in eighths. */
    int32_t columns, rows;
    Entity **cells;
} Grid;

typedef struct Neighbor {
    Entity *entity;
    int64_t distance_squared;
} Neighbor;

typedef ARRAY(Neighbor) Neighbors;

Grid grid_create(Point bounds);
void grid_free(Grid *grid);
void grid_insert(Grid *grid, Entity *entity);
void grid_remove(Entity *entity);

/* The only way to change the position of an entity that is in a grid. */
void grid_move(Grid *grid, Entity *entity, Point to);

/* Appends every entity within `radius` eighths. */
void grid_find(const Grid *grid, Point center, int32_t radius, Neighbors *found);

/* Nearest first; ties by id, so that a seed repeats a run. */
void neighbors_sort(Neighbors *neighbors);
