#include "native-client/program/window/world/camera.h"

#include "support/numbers.h"

#include <math.h>

#define POINTS_PER_UNIT 1.25
#define OVERHANG_UNITS 130.0 /* Past the world's edge, to keep the avatar clear of the panels. */

/* Where the screen starts along one axis: on a whole pixel, so that the ground does not shimmer. */
static double frame(double center, double span, double world_span, double px_per_unit) {
    double first = -fmin(OVERHANG_UNITS, span / 4), last = world_span - span - first;
    double start = first < last ? CLAMP(center - span / 2, first, last) : (world_span - span) / 2;
    return round(start * px_per_unit) / px_per_unit;
}

Camera camera_follow(const FreshetView *view, const Canvas *canvas) {
    double px_per_unit = POINTS_PER_UNIT * canvas->scale;
    Box sees = {.width = canvas->width / POINTS_PER_UNIT,
                .height = canvas->height / POINTS_PER_UNIT};
    sees.x = frame(view->center.x, sees.width, view->world_size.x, px_per_unit);
    sees.y = frame(view->center.y, sees.height, view->world_size.y, px_per_unit);
    return (Camera){sees,
                    pen_moved((Pen){.canvas = canvas, .size = POINTS_PER_UNIT}, -sees.x, -sees.y)};
}

Point camera_to_world(const Camera *camera, Point on_screen) {
    return (Point){camera->sees.x + on_screen.x / POINTS_PER_UNIT,
                   camera->sees.y + on_screen.y / POINTS_PER_UNIT};
}
