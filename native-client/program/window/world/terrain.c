#include "native-client/program/window/world/terrain.h"

#include "native-client/program/window/world/noise.h"

#include <math.h>

enum {
    PATH_SPACING = 1150,
    STREAM_SPACING = 2300,
    CORNER_RADIUS = 64,
    GROWTH_SEED = 25544
};

/* To the nearest of a set of parallel lines, one of them at 0. */
static double to_line(double position, double spacing) {
    return fabs(position - spacing * round(position / spacing));
}

/* To the edge of the world with its corners rounded, negative beyond it. */
static double to_edge(FreshetPoint at, FreshetPoint world_size) {
    double out_x = CORNER_RADIUS - fmin(at.x, world_size.x - at.x);
    double out_y = CORNER_RADIUS - fmin(at.y, world_size.y - at.y);
    return CORNER_RADIUS - (out_x > 0 && out_y > 0 ? hypot(out_x, out_y) : fmax(out_x, out_y));
}

Terrain terrain_at(FreshetPoint at, FreshetPoint world_size) {
    double ripple = noise_hills(at, 46, 1);
    double growth =
        0.7 * noise_hills(at, 400, GROWTH_SEED) + 0.3 * noise_hills(at, 150, GROWTH_SEED + 1);

    /* Paths and streams are straight lines in a space that the noise has bent. */
    double bend = 150 * noise_hills(at, 640, 4) + 26 * noise_hills(at, 190, 5);
    double to_path =
        fmin(to_line(at.x + bend - 330, PATH_SPACING), to_line(at.y - bend - 250, PATH_SPACING));
    double meander = 330 * noise_hills(at, 900, 6) + 70 * noise_hills(at, 230, 7);
    double to_stream = to_line(0.86 * at.x + 0.5 * at.y + meander - 760, STREAM_SPACING);
    double pool = pow(fmax(noise_hills(at, 380, 8), 0), 2);

    return (Terrain){
        .growth = growth + 0.05 * ripple,
        .to_path = to_path - 19 + 2.5 * ripple,
        .to_water = to_stream - 34 - 70 * pool + 3 * ripple,
        .to_sea = to_edge(at, world_size) + 34 + 9 * noise_hills(at, 130, 9) + 3 * ripple,
    };
}
