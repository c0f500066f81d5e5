#include "native-client/program/window/world/scenery.h"

#include "native-client/program/window/world/noise.h"
#include "native-client/program/window/world/terrain.h"
#include "support/numbers.h"

#include <math.h>

#define SHADOW RGBA(0x1D4A3A, 0x30)

/* Draws around its foot. `variety` is from 0 up to 1. */
typedef void Thing(Pen pen, double variety);

static void tree(Pen pen, double variety) {
    static const uint32_t leaves[][3] = {
        {0x3D8A52, 0x4FA05B, 0x6BB868}, {0x3D8A52, 0x4FA05B, 0x6BB868},
        {0x4B9148, 0x65AA50, 0x88C361}, {0x4B9148, 0x65AA50, 0x88C361},
        {0xC98A38, 0xE3A944, 0xF3C75E}, {0xD9809C, 0xEEA0B4, 0xFBC3CF},
    };
    const size_t choices = COUNT_OF(leaves);
    const uint32_t *shades = leaves[(size_t)(pow(variety, 1.5) * (double)choices)];
    pen_oval(pen, SHADOW, 4, 0, 27, 10);
    PEN_POLYGON(pen, RGB(0x86603F), {-5, 1}, {-3, -24}, {3, -24}, {5, 1});
    pen_oval(pen, RGB(shades[0]), -14, -29, 15, 13);
    pen_oval(pen, RGB(shades[0]), 14, -29, 15, 13);
    pen_oval(pen, RGB(shades[0]), 0, -39, 23, 22);
    pen_oval(pen, RGB(shades[1]), -14, -33, 13, 11);
    pen_oval(pen, RGB(shades[1]), -1, -43, 20, 18);
    pen_oval(pen, RGB(shades[2]), -7, -49, 10, 8);
    pen_oval(pen, RGB(shades[2]), 7, -43, 4, 3);
}

static void pine(Pen pen, double variety) {
    (void)variety;
    pen_oval(pen, SHADOW, 4, 0, 22, 8);
    PEN_POLYGON(pen, RGB(0x75523A), {-4, 1}, {-3, -14}, {3, -14}, {4, 1});
    for (int tier = 0; tier < 3; tier++) {
        double half = 24 - 5 * tier, base = -11 - 15 * tier;
        PEN_POLYGON(pen, RGB(0x2C7355), {-half, base}, {0, base - 31}, {half, base}, {0, base + 4});
        PEN_POLYGON(pen, RGB(0x3E8D60), {-half, base}, {0, base - 31}, {0, base + 4});
    }
}

static void bush(Pen pen, double variety) {
    pen_oval(pen, SHADOW, 2, 1, 18, 6);
    pen_oval(pen, RGB(0x4C9A55), -8, -5, 9, 7);
    pen_oval(pen, RGB(0x4C9A55), 8, -5, 9, 7);
    pen_oval(pen, RGB(0x62AE5E), -1, -9, 11, 9);
    if (variety < 0.5) return;
    for (int x = -9; x < 10; x += 6) pen_oval(pen, RGB(0xEE6A6A), x, -8 + 4 * sin(x), 1.7, 1.7);
}

static void rock(Pen pen, double variety) {
    (void)variety;
    pen_oval(pen, SHADOW, 2, 1, 15, 5);
    PEN_POLYGON(pen, RGB(0x8F9CA1), {-13, 0}, {-9, -11}, {2, -15}, {11, -9}, {13, 0}, {1, 3});
    PEN_POLYGON(pen, RGB(0xB7C2C2), {-13, 0}, {-9, -11}, {2, -15}, {5, -7});
}

static void flower(Pen pen, double variety) {
    static const uint32_t petals[] = {0xFFFAF0, 0xFFD95E, 0xFF9EB5, 0xB9A6FF};
    const size_t choices = COUNT_OF(petals);
    uint32_t rgb = petals[(size_t)(variety * (double)choices)];
    pen_line(pen, RGB(0x5FA356), 1.2, (Point){0, 0}, (Point){0, -5});
    for (int i = 0; i < 5; i++) {
        Point petal = point_towards((Point){0, -7}, 0.3 + i * 2 * M_PI / 5, 2.3);
        pen_oval(pen, RGB(rgb), petal.x, petal.y, 1.7, 1.7);
    }
    pen_oval(pen, RGB(0xF0A53C), 0, -7, 1.3, 1.3);
}

static void tuft(Pen pen, double variety) {
    for (int blade = -1; blade <= 1; blade++)
        pen_line(pen, RGBA(0x3F8A45, 0x70), 1.3, (Point){1.5 * blade, 0},
                 (Point){4.0 * blade, blade ? -4 : -5 - 2 * variety});
}

static void lily(Pen pen, double variety) {
    pen_oval(pen, RGB(0x5BB078), 0, 0, 7, 5);
    if (variety < 0.4) pen_oval(pen, RGB(0xFFD3E0), -2, -1.5, 2.4, 2);
}

static void wave(Pen pen, double variety) {
    pen_oval(pen, RGBA(0xFFFFFF, 0x70), 0, 0, 5 + 4 * variety, 0.8);
}

static void stepping_stone(Pen pen, double variety) {
    (void)variety;
    pen_oval(pen, RGBA(0xFFFFFF, 0x70), 0, 2, 11.5, 8);
    pen_oval(pen, RGB(0x8F9CA1), 0, 1.5, 9, 6.5);
    pen_oval(pen, RGB(0xCCD3CD), 0, -0.5, 8.7, 5.7);
}

static void pebble(Pen pen, double variety) {
    pen_oval(pen, RGBA(0xA58F60, 0x70), 0, 0, 2 + variety, 1.6);
}

static Thing *choose_small(Terrain land, double chance) {
    if (land.to_sea < 0) return land.to_sea < -40 && chance < 0.035 ? wave : NULL;
    if (land.to_sea < 44) return land.to_sea > 10 && chance < 0.05 ? pebble : NULL;
    if (land.to_water < 2 && land.to_path < 0) return stepping_stone;
    if (land.to_water < -10 && chance < 0.17) return chance < 0.06 ? lily : wave;
    if (land.to_water < 12) return NULL;
    if (land.to_path < 6) return chance < 0.12 ? pebble : NULL;
    if (chance < -0.75 * land.growth - 0.05 || chance < 0.012) return flower;
    return chance > 0.84 ? tuft : NULL;
}

static Thing *choose_large(Terrain land, double chance) {
    if (land.to_path < 30 || land.to_water < 26 || land.to_sea < 80) return NULL;
    if (chance < 1.7 * (land.growth - 0.08)) return land.growth > 0.42 ? pine : tree;
    if (chance > 0.975) return tree;
    if (chance > 0.93) return bush;
    return chance > 0.91 ? rock : NULL;
}

/* A grid in which each cell has one chance of a thing. */
typedef struct Scatter {
    int spacing;
    double reach; /* How far a thing may overhang its cell. */
    Thing *(*choose)(Terrain land, double chance);
} Scatter;

static void draw_cell(Pen world, const Scatter *scatter, int column, int row, Point world_size) {
    double rolls[5];
    for (int i = 0; i < 5; i++) rolls[i] = noise_roll(column, row, 10 * scatter->spacing + i);
    Point at = {(column + 0.8 * rolls[0]) * scatter->spacing,
                (row + 0.8 * rolls[1]) * scatter->spacing};
    Thing *thing = scatter->choose(terrain_at(at, world_size), rolls[2]);
    if (!thing) return;
    Pen pen = pen_moved(world, at.x, at.y);
    pen.size *= 0.8 + 0.4 * rolls[3];
    /* Flowers of one colour keep together. */
    thing(pen, thing == flower ? (noise_hills(at, 130, 11) + 1) / 2 : rolls[4]);
}

void scenery_draw(Pen world, Box area, Point world_size) {
    static const Scatter scatters[] = {{22, 20, choose_small}, {58, 100, choose_large}};
    for (const Scatter *scatter = scatters; scatter < scatters + COUNT_OF(scatters); scatter++) {
        Box wide = box_grown(area, scatter->reach);
        double spacing = scatter->spacing;
        for (int row = (int)floor(wide.y / spacing); row * spacing < wide.y + wide.height; row++)
            for (int x = (int)floor(wide.x / spacing); x * spacing < wide.x + wide.width; x++)
                draw_cell(world, scatter, x, row, world_size);
    }
}
