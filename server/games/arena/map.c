#include "map.h"

#include "geometry.h"

enum {
    BLOCK_TILES = 4,
    STREET_TILES = 2,
    RAY_STEP_UNITS = 4
};

/* A map is a grid of these, each turned at random, with streets between. None shuts a tile in. */
static const char BLOCKS[][BLOCK_TILES][BLOCK_TILES + 1] = {
    {"####", "#**.", "#*..", "#..."}, {"....", "####", ".**.", "...."},
    {"##..", "##..", "..**", "..**"}, {".**.", "****", "****", ".**."},
    {"#..#", "....", "....", "#..#"}, {"....", ".##.", ".##.", "...."},
    {"###.", "..#.", "..#.", "..##"}, {"#..#", "#**#", "#**#", "#..#"},
    {"##..", "#...", "...#", "..##"}, {"**..", "*...", "..#.", ".###"},
};

static int pick_below(FreshetWorld random_source, size_t limit) {
    return (int)(freshet_random(random_source) * (double)limit);
}

static void place_block(Map *map, int left, int top, FreshetWorld random_source) {
    int block = pick_below(random_source, sizeof BLOCKS / sizeof *BLOCKS);
    int turn = pick_below(random_source, 8);
    for (int y = 0; y < BLOCK_TILES; y++) {
        for (int x = 0; x < BLOCK_TILES; x++) {
            int u = turn & 1 ? BLOCK_TILES - 1 - x : x, v = turn & 2 ? BLOCK_TILES - 1 - y : y;
            map->tiles[top + y][left + x] = turn & 4 ? BLOCKS[block][u][v] : BLOCKS[block][v][u];
        }
    }
}

static bool is_edge(int index) {
    return index == 0 || index == MAP_TILES - 1;
}

void map_generate(Map *map, FreshetWorld random_source) {
    for (int row = 0; row < MAP_TILES; row++)
        for (int column = 0; column < MAP_TILES; column++)
            map->tiles[row][column] = is_edge(row) || is_edge(column) ? TILE_WALL : TILE_FLOOR;

    const int first = 1 + STREET_TILES, pitch = BLOCK_TILES + STREET_TILES;
    for (int top = first; top + pitch < MAP_TILES; top += pitch)
        for (int left = first; left + pitch < MAP_TILES; left += pitch)
            place_block(map, left, top, random_source);
}

Tile map_tile(const Map *map, int column, int row) {
    bool inside = column >= 0 && column < MAP_TILES && row >= 0 && row < MAP_TILES;
    return inside ? map->tiles[row][column] : TILE_WALL;
}

Tile map_tile_at(const Map *map, FreshetPoint point) {
    return map_tile(map, map_index_of(point.x), map_index_of(point.y));
}

int map_index_of(double coordinate) {
    return (int)floor(coordinate / TILE_UNITS);
}

FreshetPoint map_center_of(int column, int row) {
    return (FreshetPoint){(column + 0.5) * TILE_UNITS, (row + 0.5) * TILE_UNITS};
}

FreshetPoint map_random_floor(const Map *map, FreshetWorld random_source) {
    for (;;) {
        int column = pick_below(random_source, MAP_TILES);
        int row = pick_below(random_source, MAP_TILES);
        if (map_tile(map, column, row) == TILE_FLOOR) return map_center_of(column, row);
    }
}

double map_clear_distance(const Map *map, FreshetPoint from, double radians, double range) {
    FreshetPoint unit = point_along((FreshetPoint){0}, radians, 1);
    for (int length = 0; length < range; length += RAY_STEP_UNITS) {
        FreshetPoint point = {from.x + unit.x * length, from.y + unit.y * length};
        if (map_tile_at(map, point) == TILE_WALL) return length;
    }
    return range;
}
