/* Entities by square cell, to find those near a point. */
#pragma once

#include "server/world/entity.h"
#include "support/memory.h"

/* The position is repeated here, so that a search reads no entity. */
typedef struct Occupant {
    Point position;
    Entity *entity;
} Occupant;

typedef struct Cell {
    ARRAY(Occupant) occupants;
} Cell;

/* Its cells get smaller as it fills, since a search pays for each cell and for each occupant. */
typedef struct Grid {
    Point bounds;
    size_t population;
    unsigned cell_shift; /* A cell's side is 2 to this, in eighths. */
    int32_t columns, rows;
    Cell *cells;
} Grid;

typedef struct Neighbor {
    Entity *entity;
    int64_t distance_squared;
} Neighbor;

typedef ARRAY(Neighbor) Neighbors;

/* From `inner` to `outer` eighths away, both included. With an `inner` of 0, a disc. */
typedef struct Ring {
    Point center;
    int32_t inner, outer;
} Ring;

Grid grid_create(Point bounds);
void grid_free(Grid *grid);
void grid_insert(Grid *grid, Entity *entity);
void grid_remove(Grid *grid, Entity *entity);

/* The only way to change the position of an entity that is in a grid. */
void grid_move(Grid *grid, Entity *entity, Point to);

/* Appends every entity in the ring. Cells that lie wholly in its hole cost nothing. */
void grid_find(const Grid *grid, Ring ring, Neighbors *found);

/* Nearest first; ties by id, so that a seed repeats a run. */
void neighbors_sort(Neighbors *neighbors);

/* Moves the `count` nearest to the front, in no order. */
void neighbors_select(Neighbors *neighbors, size_t count);
