#include "native-client/program/window/world/camera.h"

#include "native-client/program/window/play/roles.h"
#include "native-client/program/window/world/figures.h"
#include "support/numbers.h"

#include <math.h>

#define RESOLUTION_USUAL 8
#define POINTS_PER_UNIT 1.25
#define OVERHANG_UNITS 130.0 /* Past the world's edge, to keep the avatar clear of the panels. */

/* Where the screen starts along one axis: on a whole pixel, so that the ground does not shimmer. */
static double frame(double center, double span, double world_span, double px_per_unit) {
    double first = -fmin(OVERHANG_UNITS, span / 4), last = world_span - span - first;
    double start = first < last ? CLAMP(center - span / 2, first, last) : (world_span - span) / 2;
    return round(start * px_per_unit) / px_per_unit;
}

/* A game with a resolution of its own has units of its own, such as metres. */
static double plan_scale(const FreshetSchema *schema) {
    if (!schema || schema->resolution == RESOLUTION_USUAL) return 1;
    for (const FreshetKind *kind = schema->kinds; kind->name; kind++)
        if (!roles_is_hidden(kind)) return FIGURE_RADIUS / kind->radius;
    return 1;
}

Camera camera_follow(FreshetClient *client, const Canvas *canvas) {
    double scale = plan_scale(freshet_client_schema(client));
    const FreshetView *view = freshet_client_view(client);
    Camera camera = {.sees = {.width = canvas->width / POINTS_PER_UNIT,
                              .height = canvas->height / POINTS_PER_UNIT},
                     .origin = view->world_origin,
                     .scale = scale,
                     .plan_size = {view->world_size.x * scale, view->world_size.y * scale}};
    double px_per_unit = POINTS_PER_UNIT * canvas->scale;
    Point center = camera_to_plan(&camera, view->center);
    camera.sees.x = frame(center.x, camera.sees.width, camera.plan_size.x, px_per_unit);
    camera.sees.y = frame(center.y, camera.sees.height, camera.plan_size.y, px_per_unit);
    camera.world =
        pen_moved((Pen){.canvas = canvas, .size = POINTS_PER_UNIT}, -camera.sees.x, -camera.sees.y);
    return camera;
}

Point camera_to_plan(const Camera *camera, Point in_world) {
    return (Point){(in_world.x - camera->origin.x) * camera->scale,
                   (in_world.y - camera->origin.y) * camera->scale};
}

Point camera_to_world(const Camera *camera, Point on_screen) {
    return (Point){
        camera->origin.x + (camera->sees.x + on_screen.x / POINTS_PER_UNIT) / camera->scale,
        camera->origin.y + (camera->sees.y + on_screen.y / POINTS_PER_UNIT) / camera->scale};
}
