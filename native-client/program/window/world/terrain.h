/* The lie of the land: the same island as on the web page. It is only a picture, and all of it can
 * be walked on. */
#pragma once

#include <freshet/value.h>

/* Distances are in world units, to the nearest edge, and negative inside. */
typedef struct Terrain {
    double growth; /* From about -1, open meadow, to 1, deep wood. */
    double to_path, to_water, to_sea;
} Terrain;

Terrain terrain_at(FreshetPoint at, FreshetPoint world_size);
