/* The map, painted once in tiles at the screen's own resolution and then only copied. */
#pragma once

#include "native-client/program/window/world/camera.h"

typedef struct Tile {
    SDL_Texture *texture;
    int column, row;
} Tile;

/* Zero has no tiles yet. */
typedef struct Tiles {
    Tile *slots; /* A torus a little larger than the screen. */
    int columns, rows;
    double px_per_unit;
    Point world_size;
    bool island; /* Otherwise the ground is plain. */
} Tiles;

void tiles_draw(Tiles *tiles, const Camera *camera, Point world_size, bool island);

/* Frees them all; they are painted again when needed. */
void tiles_forget(Tiles *tiles);
