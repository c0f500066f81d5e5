#include "server/world/grid.h"

#include "support/numbers.h"

#include <math.h>

enum {
    CELL_SHIFT_FIRST = 12 /* 512 units */,
    CELL_SHIFT_MIN = 9,
    CELLS_A_SIDE_MAX = 256,
    MEAN_OCCUPANTS_MAX = 16,
    CELLS_LISTED_MAX = 16
};

static bool is_too_fine(Point bounds, unsigned cell_shift) {
    return cell_shift < CELL_SHIFT_MIN || MAX(bounds.x, bounds.y) >> cell_shift > CELLS_A_SIDE_MAX;
}

static Grid grid_of(Point bounds, unsigned cell_shift) {
    Grid grid = {.bounds = bounds,
                 .cell_shift = cell_shift,
                 .columns = (bounds.x >> cell_shift) + 1,
                 .rows = (bounds.y >> cell_shift) + 1};
    grid.cells = allocate((size_t)grid.columns * grid.rows, sizeof(Cell));
    return grid;
}

Grid grid_create(Point bounds) {
    unsigned cell_shift = CELL_SHIFT_FIRST;
    while (is_too_fine(bounds, cell_shift)) cell_shift++;
    return grid_of(bounds, cell_shift);
}

void grid_free(Grid *grid) {
    for (int32_t i = 0; i < grid->columns * grid->rows; i++) free(grid->cells[i].occupants.items);
    free(grid->cells);
}

static int32_t column_near(const Grid *grid, int64_t x) {
    return (int32_t)MIN(MAX(x, 0) >> grid->cell_shift, grid->columns - 1);
}

static int32_t row_near(const Grid *grid, int64_t y) {
    return (int32_t)MIN(MAX(y, 0) >> grid->cell_shift, grid->rows - 1);
}

static Cell *cell_of(const Grid *grid, Point position) {
    return &grid->cells[row_near(grid, position.y) * grid->columns + column_near(grid, position.x)];
}

static void occupy(Grid *grid, Entity *entity) {
    grid->population++;
    entity->cell = cell_of(grid, entity->position);
    entity->index_in_cell = (uint32_t)entity->cell->occupants.count;
    ARRAY_PUSH(entity->cell->occupants, (Occupant){entity->position, entity});
}

static void halve_cells(Grid *grid) {
    Grid coarse = *grid;
    *grid = grid_of(coarse.bounds, coarse.cell_shift - 1);
    for (int32_t i = 0; i < coarse.columns * coarse.rows; i++)
        for (size_t j = 0; j < coarse.cells[i].occupants.count; j++)
            occupy(grid, coarse.cells[i].occupants.items[j].entity);
    grid_free(&coarse);
}

void grid_insert(Grid *grid, Entity *entity) {
    if (grid->population >= (size_t)MEAN_OCCUPANTS_MAX * grid->columns * grid->rows &&
        !is_too_fine(grid->bounds, grid->cell_shift - 1))
        halve_cells(grid);
    occupy(grid, entity);
}

void grid_remove(Grid *grid, Entity *entity) {
    grid->population--;
    Cell *cell = entity->cell;
    cell->occupants.items[cell->occupants.count - 1].entity->index_in_cell = entity->index_in_cell;
    ARRAY_SWAP_REMOVE(cell->occupants, entity->index_in_cell);
}

void grid_move(Grid *grid, Entity *entity, Point to) {
    entity->position = to;
    if (cell_of(grid, to) == entity->cell) {
        entity->cell->occupants.items[entity->index_in_cell].position = to;
        return;
    }
    grid_remove(grid, entity);
    occupy(grid, entity);
}

/* Without a branch on the distance, which could not be predicted. */
static void find_in_cell(const Cell *cell, Ring ring, Neighbors *found) {
    uint64_t least = (uint64_t)squared(ring.inner), range = (uint64_t)squared(ring.outer) - least;
    ARRAY_RESERVE(*found, found->count + cell->occupants.count);
    Neighbor *next = found->items + found->count;
    for (size_t i = 0, count = cell->occupants.count; i < count; i++) {
        Occupant occupant = cell->occupants.items[i];
        *next = (Neighbor){occupant.entity, point_distance_squared(occupant.position, ring.center)};
        next += (uint64_t)next->distance_squared - least <= range;
    }
    found->count = (size_t)(next - found->items);
}

/* Half the width of a circle at `height` from its center, rounded down. */
static int64_t half_chord(int32_t radius, int64_t height) {
    return height < radius ? (int64_t)sqrt((double)(squared(radius) - squared(height))) : 0;
}

/* Cells are asked for when they are listed and read later, so that their cache misses overlap. */
typedef struct Search {
    Ring ring;
    Neighbors *found;
    const Cell *listed[CELLS_LISTED_MAX];
    size_t listed_count;
} Search;

static void read_listed(Search *search) {
    for (size_t i = 0; i < search->listed_count; i++)
        find_in_cell(search->listed[i], search->ring, search->found);
    search->listed_count = 0;
}

static void list_cell(Search *search, const Cell *cell) {
    if (!cell->occupants.count) return;
    if (search->listed_count == CELLS_LISTED_MAX) read_listed(search);
    search->listed[search->listed_count++] = cell;
    prefetch(cell->occupants.items,
             MIN(cell->occupants.count, MEAN_OCCUPANTS_MAX) * sizeof(Occupant));
}

static void list_row(const Grid *grid, int32_t row, Search *search) {
    Ring ring = search->ring;
    int64_t side = INT64_C(1) << grid->cell_shift, x = ring.center.x;
    int64_t top = row * side - ring.center.y, bottom = top + side;
    int64_t reach = half_chord(ring.outer, MAX(MAX(top, -bottom), 0)) + 1;
    int64_t hole = half_chord(ring.inner, MAX(-top, bottom)) - 1;
    const Cell *cells = &grid->cells[(size_t)row * grid->columns];
    for (int32_t column = column_near(grid, x - reach), last = column_near(grid, x + reach);
         column <= last; column++) {
        bool in_hole = column * side >= x - hole && (column + 1) * side <= x + hole;
        if (!in_hole) list_cell(search, &cells[column]);
    }
}

void grid_find(const Grid *grid, Ring ring, Neighbors *found) {
    Search search = {.ring = ring, .found = found};
    int32_t last = row_near(grid, (int64_t)ring.center.y + ring.outer);
    for (int32_t row = row_near(grid, (int64_t)ring.center.y - ring.outer); row <= last; row++)
        list_row(grid, row, &search);
    read_listed(&search);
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

/* Quickselect. */
void neighbors_select(Neighbors *neighbors, size_t count) {
    Neighbor *items = neighbors->items;
    ptrdiff_t low = 0, high = (ptrdiff_t)neighbors->count - 1, boundary = (ptrdiff_t)count;
    while (low < high) {
        Neighbor pivot = items[low + (high - low) / 2];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (compare_neighbors(&items[left], &pivot) < 0) left++;
            while (compare_neighbors(&items[right], &pivot) > 0) right--;
            if (left > right) break;
            Neighbor nearer = items[right];
            items[right--] = items[left];
            items[left++] = nearer;
        }
        if (right < boundary) low = left;
        if (boundary < left) high = right;
    }
}
