/* Colours the terrain: grass, paths, sand and water, as layers with smooth outlines. */
#pragma once

#include "native-client/program/window/draw/canvas.h"

enum {
    TILE_PX = 256
};

typedef struct TilePixels {
    Color rows[TILE_PX][TILE_PX];
} TilePixels;

/* `area` is a square in world units. */
void ground_paint(TilePixels *pixels, Box area, Point world_size);
