/* The terrain is costly, so it is sampled at the corners of small cells and interpolated within. */
#include "native-client/program/window/world/ground.h"

#include "native-client/program/window/draw/theme.h"
#include "native-client/program/window/world/terrain.h"

#include <math.h>
#include <string.h>

enum {
    CELL_PX = 8,
    CELLS = TILE_PX / CELL_PX,
    LAYERS = 15
};

typedef struct Layer {
    uint32_t rgb;
    double depth; /* The layer covers where this is negative. */
} Layer;

typedef struct Sample {
    Layer layers[LAYERS]; /* Bottom first. */
} Sample;

static Sample sample_at(Point at, Point world_size) {
    Terrain land = terrain_at(at, world_size);
    double to_path = fmax(land.to_path, 30 - land.to_sea); /* Paths stop at the beach. */
    return (Sample){{
        {0x98CC6D, land.growth + 0.08},
        {0xA6D474, land.growth + 0.36},
        {0x7FBA62, 0.16 - land.growth},
        {0x70AD5D, 0.4 - land.growth},
        {0xB5C47A, to_path - 4},
        {0xE3CF9C, to_path},
        {0xEBDAAB, to_path + 8},
        {0xEDDFB2, fmin(land.to_water - 9, land.to_sea - 38)},
        {0xDCCB9B, land.to_sea - 9},
        {0xE4F6EE, fmin(land.to_water, land.to_sea)},
        {0x93DAD8, fmin(land.to_water + 3, land.to_sea + 5)},
        {0x74CBD6, fmin(land.to_water + 16, land.to_sea + 24)},
        {0x58B6CB, land.to_sea + 52},
        {0x409DB9, land.to_sea + 92},
        {0x2F87A6, land.to_sea + 150},
    }};
}

static double between(double from, double to, int pixel) {
    return from + (to - from) * (pixel + 0.5) / CELL_PX;
}

/* `upper` and `lower` each point at the left of two samples. */
static void paint_layer(Color cell[CELL_PX][CELL_PX], const Sample *upper, const Sample *lower,
                        int layer) {
    double a = upper[0].layers[layer].depth, b = upper[1].layers[layer].depth;
    double c = lower[0].layers[layer].depth, d = lower[1].layers[layer].depth;
    double depth_per_px = hypot(b - a + d - c, c - a + d - b) / (2 * CELL_PX) + 1e-9;
    if (fmin(fmin(a, b), fmin(c, d)) > depth_per_px) return;

    Color color = RGB(upper->layers[layer].rgb);
    for (int y = 0; y < CELL_PX; y++) {
        double left = between(a, c, y), right = between(b, d, y);
        for (int x = 0; x < CELL_PX; x++) {
            double coverage = 0.5 - between(left, right, x) / depth_per_px;
            cell[y][x] = coverage >= 1 ? color : color_mixed(cell[y][x], color, coverage);
        }
    }
}

static void paint_row(TilePixels *pixels, size_t row, const Sample *upper, const Sample *lower) {
    for (size_t column = 0; column < CELLS; column++) {
        Color cell[CELL_PX][CELL_PX];
        for (int y = 0; y < CELL_PX; y++)
            for (int x = 0; x < CELL_PX; x++) cell[y][x] = COLOR_GRASS;
        for (int layer = 0; layer < LAYERS; layer++)
            paint_layer(cell, upper + column, lower + column, layer);
        for (size_t y = 0; y < CELL_PX; y++)
            memcpy(&pixels->rows[row * CELL_PX + y][column * CELL_PX], cell[y], sizeof cell[y]);
    }
}

void ground_paint(TilePixels *pixels, Box area, Point world_size) {
    Sample rows[2][CELLS + 1];
    double step = area.width / CELLS;
    for (int row = 0; row <= CELLS; row++) {
        for (int column = 0; column <= CELLS; column++)
            rows[row % 2][column] =
                sample_at((Point){area.x + column * step, area.y + row * step}, world_size);
        if (row) paint_row(pixels, row - 1, rows[(row - 1) % 2], rows[row % 2]);
    }
}
