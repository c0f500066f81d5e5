#include "native-client/program/window/world/ground.h"

#include "native-client/program/window/draw/hash.h"
#include "native-client/program/window/draw/theme.h"
#include "support/numbers.h"

#include <math.h>

enum {
    SQUARE_UNITS = 100,
    PLANTS_PER_SQUARE = 3
};

/* From the outside in, each with its distance from the world's edge. */
static const struct {
    uint32_t rgb;
    double margin_units;
} SHORE[] = {{0x409DB9, 170}, {0x58B6CB, 120}, {0x74CBD6, 84}, {0x93DAD8, 60},
             {0xE4F6EE, 44},  {0xDCCB9B, 39},  {0xEDDFB2, 30}, {0x8CC468, 4}};

/* The corners are rows of pixels, since canvas_box is too slow for a whole screen. */
static void fill_rounded(const Canvas *canvas, Box box, double radius, Color color) {
    double pixel = 1 / canvas->scale;
    int rows = (int)(radius / pixel);
    for (int row = 0; row < rows; row++) {
        double depth = row * pixel, inset = radius - sqrt(depth * (2 * radius - depth));
        Box strip = {box.x + inset, box.y + depth, box.width - 2 * inset, pixel};
        canvas_rectangle(canvas, strip, color);
        strip.y = box.y + box.height - depth - pixel;
        canvas_rectangle(canvas, strip, color);
    }
    double end = rows * pixel;
    canvas_rectangle(canvas, (Box){box.x, box.y + end, box.width, box.height - 2 * end}, color);
}

static void draw_shore(const Camera *camera, Point world_size) {
    Pen pen = camera->world;
    for (size_t i = 0; i < COUNT_OF(SHORE); i++) {
        double margin = SHORE[i].margin_units, radius = margin + 8;
        /* A world may be far larger than the coordinates that SDL can draw. */
        Box near = box_grown(camera->sees, 2 * radius);
        Point from = pen_point(pen, fmax(-margin, near.x), fmax(-margin, near.y));
        Point to = pen_point(pen, fmin(world_size.x + margin, near.x + near.width),
                             fmin(world_size.y + margin, near.y + near.height));
        fill_rounded(pen.canvas, (Box){from.x, from.y, to.x - from.x, to.y - from.y},
                     radius * pen.size, RGB(SHORE[i].rgb));
    }
}

/* Mostly grass, and sometimes a flower. `variety` is from 0 up to 1. */
static void draw_plant(Pen pen, double variety) {
    static const uint32_t petals[] = {0xFFFAF0, 0xFFD95E, 0xFF9EB5, 0xB9A6FF};
    for (int blade = -1; blade <= 1; blade++)
        pen_line(pen, RGB(0x66A856), 1.3, (Point){1.5 * blade, 0},
                 (Point){4.0 * blade, blade ? -4 : -7});
    size_t flower = (size_t)(variety * 12);
    if (flower >= COUNT_OF(petals)) return;
    for (int i = 0; i < 5; i++) {
        Point petal = point_towards((Point){0, -9}, 0.3 + i * 2 * M_PI / 5, 2.6);
        pen_oval(pen, RGB(petals[flower]), petal.x, petal.y, 2, 2);
    }
    pen_oval(pen, RGB(0xF0A53C), 0, -9, 1.5, 1.5);
}

/* The faint squares show the player that they are moving. */
static void draw_square(Pen world, int column, int row, Point world_size) {
    Pen pen = pen_moved(world, column * SQUARE_UNITS, row * SQUARE_UNITS);
    double width = fmin(SQUARE_UNITS, world_size.x - column * SQUARE_UNITS);
    double height = fmin(SQUARE_UNITS, world_size.y - row * SQUARE_UNITS);
    Box box = {pen.origin.x, pen.origin.y, width * pen.size, height * pen.size};
    if ((row + column) % 2) canvas_rectangle(pen.canvas, box, RGB(0x85BE63));
    for (uint32_t i = 0; i < PLANTS_PER_SQUARE; i++) {
        double x = 0.05 + 0.9 * hash_cell(column, row, 3 * i);
        double y = 0.15 + 0.8 * hash_cell(column, row, 3 * i + 1);
        draw_plant(pen_moved(pen, x * width, y * height), hash_cell(column, row, 3 * i + 2));
    }
}

void ground_draw(const Camera *camera, Point world_size) {
    draw_shore(camera, world_size);
    Box sees = camera->sees;
    int first_column = (int)(fmax(sees.x, 0) / SQUARE_UNITS);
    double right = fmin(sees.x + sees.width, world_size.x);
    double bottom = fmin(sees.y + sees.height, world_size.y);
    for (int row = (int)(fmax(sees.y, 0) / SQUARE_UNITS); row * SQUARE_UNITS < bottom; row++)
        for (int column = first_column; column * SQUARE_UNITS < right; column++)
            draw_square(camera->world, column, row, world_size);
}
