/* A match's walls and bushes. */
#pragma once

#include <freshet/game.h>

enum {
    TILE_UNITS = 48,
    MAP_TILES = 34, /* A side. */
    MAP_UNITS = MAP_TILES * TILE_UNITS
};

typedef enum Tile {
    TILE_FLOOR = '.',
    TILE_WALL = '#',
    TILE_BUSH = '*'
} Tile;

/* Only bytes, so it goes to the clients as it is. */
typedef struct Map {
    uint8_t tiles[MAP_TILES][MAP_TILES]; /* By row, then column. */
} Map;

/* Every tile that is not a wall can be reached from every other. */
void map_generate(Map *map, FreshetWorld random_source);

/* Outside the map, all is wall. */
Tile map_tile(const Map *map, int column, int row);
Tile map_tile_at(const Map *map, FreshetPoint point);
int map_index_of(double coordinate);
FreshetPoint map_center_of(int column, int row);

FreshetPoint map_random_floor(const Map *map, FreshetWorld random_source);

/* How far a ray goes before it meets a wall, `range` at most. */
double map_clear_distance(const Map *map, FreshetPoint from, double radians, double range);
