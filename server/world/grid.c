#include "server/world/grid.h"

#include "support/numbers.h"

enum {
    CELL_SHIFT_MIN = 11 /* 256 units */,
    CELLS_A_SIDE_MAX = 256
};

Grid grid_create(Point bounds) {
    Grid grid = {.cell_shift = CELL_SHIFT_MIN};
    while (MAX(bounds.x, bounds.y) >> grid.cell_shift >= CELLS_A_SIDE_MAX) grid.cell_shift++;
    grid.columns = (bounds.x >> grid.cell_shift) + 1;
    grid.rows = (bounds.y >> grid.cell_shift) + 1;
    grid.cells = allocate((size_t)grid.columns * grid.rows, sizeof(Entity *));
    return grid;
}

void grid_free(Grid *grid) {
    free(grid->cells);
}

static Point cell_near(const Grid *grid, int32_t x, int32_t y) {
    return (Point){MIN(MAX(x, 0) >> grid->cell_shift, grid->columns - 1),
                   MIN(MAX(y, 0) >> grid->cell_shift, grid->rows - 1)};
}

static Entity **cell_of(const Grid *grid, Point position) {
    Point cell = cell_near(grid, position.x, position.y);
    return &grid->cells[cell.y * grid->columns + cell.x];
}

void grid_insert(Grid *grid, Entity *entity) {
    Entity **cell = cell_of(grid, entity->position);
    entity->next_in_cell = *cell;
    entity->link_in_cell = cell;
    if (*cell) (*cell)->link_in_cell = &entity->next_in_cell;
    *cell = entity;
}

void grid_remove(Entity *entity) {
    *entity->link_in_cell = entity->next_in_cell;
    if (entity->next_in_cell) entity->next_in_cell->link_in_cell = entity->link_in_cell;
}

void grid_move(Grid *grid, Entity *entity, Point to) {
    bool changes_cell = cell_of(grid, entity->position) != cell_of(grid, to);
    entity->position = to;
    if (!changes_cell) return;
    grid_remove(entity);
    grid_insert(grid, entity);
}

void grid_find(const Grid *grid, Point center, int32_t radius, Neighbors *found) {
    Point first = cell_near(grid, center.x - radius, center.y - radius);
    Point last = cell_near(grid, center.x + radius, center.y + radius);
    for (int32_t row = first.y; row <= last.y; row++) {
        for (int32_t column = first.x; column <= last.x; column++) {
            for (Entity *entity = grid->cells[row * grid->columns + column]; entity;
                 entity = entity->next_in_cell) {
                int64_t distance_squared = point_distance_squared(entity->position, center);
                if (distance_squared <= (int64_t)radius * radius)
                    ARRAY_PUSH(*found, (Neighbor){entity, distance_squared});
            }
        }
    }
}

static int compare_neighbors(const void *left, const void *right) {
    const Neighbor *a = left, *b = right;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return (a->entity->id > b->entity->id) - (a->entity->id < b->entity->id);
}

void neighbors_sort(Neighbors *neighbors) {
    if (neighbors->count > 1)
        qsort(neighbors->items, neighbors->count, sizeof(Neighbor), compare_neighbors);
}
