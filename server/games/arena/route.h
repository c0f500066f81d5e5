/* Shortest ways through a map. */
#pragma once

#include "map.h"

enum {
    ROUTE_CORNERS_MAX = 32
};

typedef struct Route {
    FreshetPoint corners[ROUTE_CORNERS_MAX]; /* Centers of tiles. The last is the end. */
    size_t count;
} Route;

/* It ends early if it has too many corners, and at once if there is no way. */
Route route_find(const Map *map, FreshetPoint from, FreshetPoint to);
