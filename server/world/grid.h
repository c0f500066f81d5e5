/* Entities by square cell of the ground, to find those near a point. A cell that fills is split in
 * four, and four that drain are joined. So time and memory follow where the entities are now, and
 * not the world's size or where they have been. */
#pragma once

#include "server/world/entity.h"
#include "support/memory.h"

typedef struct Grid {
    struct Cell *root; /* NULL until the first entity comes, so an unused grid costs nothing. */
    int32_t half_side;
} Grid;

typedef struct Neighbor {
    Entity *entity;
    int64_t distance_squared;
} Neighbor;

typedef ARRAY(Neighbor) Neighbors;

/* From `inner` to `outer` steps away on the ground, both included. With an `inner` of 0, a disc. */
typedef struct Ring {
    Point center;
    int32_t inner, outer;
} Ring;

typedef struct NearestQuery {
    Ring disc;
    bool counts_height;      /* This makes the disc a sphere. */
    const FreshetKind *kind; /* NULL matches all. */
    size_t count;
} NearestQuery;

Grid grid_create(Point bounds);
void grid_free(Grid *grid); /* It must be empty. */
void grid_insert(Grid *grid, Entity *entity);
void grid_remove(Entity *entity);
void grid_prefetch_place(const Entity *entity);

/* The only way to change the position of an entity that is in a grid. */
void grid_move(Grid *grid, Entity *entity, Point to);

/* Appends every entity in the ring. Cells that lie wholly in its hole cost nothing. */
void grid_find(const Grid *grid, Ring ring, Neighbors *found);

/* Replaces `found` with the `count` nearest, sorted. It tidies the grid as it goes, so it is for
 * the game's thread only. */
void grid_find_nearest(Grid *grid, const NearestQuery *query, Neighbors *found);

/* Nearest first; ties by id, so that a seed repeats a run. */
void neighbors_sort(Neighbors *neighbors);

/* Moves the `count` nearest to the front, in no order, and the next nearest after them. */
void neighbors_select(Neighbors *neighbors, size_t count);
