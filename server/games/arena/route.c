#include "arena.h"

typedef struct Cell {
    int column, row;
} Cell;

/* For each tile, 1 more than the steps to the goal, or 0 if there is no way. */
typedef struct Distances {
    uint16_t steps[MAP_TILES][MAP_TILES];
} Distances;

enum {
    HEADINGS = 4
};

static Cell cell_at(FreshetPoint point) {
    return (Cell){map_index_of(point.x), map_index_of(point.y)};
}

static Cell beside(Cell cell, int heading) {
    static const Cell offsets[HEADINGS] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    return (Cell){cell.column + offsets[heading].column, cell.row + offsets[heading].row};
}

static bool is_open(const Map *map, Cell cell) {
    return map_tile(map, cell.column, cell.row) != TILE_WALL;
}

static int steps_from(const Map *map, const Distances *distances, Cell cell) {
    return is_open(map, cell) ? distances->steps[cell.row][cell.column] : 0;
}

static void flood(const Map *map, Cell goal, Distances *distances) {
    if (!is_open(map, goal)) return;
    Cell queue[MAP_TILES * MAP_TILES] = {goal};
    distances->steps[goal.row][goal.column] = 1;
    for (size_t done = 0, count = 1; done < count; done++) {
        for (int heading = 0; heading < HEADINGS; heading++) {
            Cell next = beside(queue[done], heading);
            if (!is_open(map, next) || steps_from(map, distances, next)) continue;
            distances->steps[next.row][next.column] =
                (uint16_t)(steps_from(map, distances, queue[done]) + 1);
            queue[count++] = next;
        }
    }
}

Route route_find(const Map *map, FreshetPoint from, FreshetPoint to) {
    Distances distances = {0};
    flood(map, cell_at(to), &distances);

    Cell cell = cell_at(from);
    Route route = {.corners = {map_center_of(cell.column, cell.row)}, .count = 1};
    int heading = 0;
    for (int left = steps_from(map, &distances, cell) - 1; left > 0; left--) {
        /* Straight on if that is as short, since each corner costs a record. */
        int before = heading;
        while (steps_from(map, &distances, beside(cell, heading)) != left)
            heading = (heading + 1) % HEADINGS;
        if (heading != before && route.count == ROUTE_CORNERS_MAX) break;
        route.count += heading != before;
        cell = beside(cell, heading);
        route.corners[route.count - 1] = map_center_of(cell.column, cell.row);
    }
    return route;
}
