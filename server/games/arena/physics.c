#include "arena.h"

#include "geometry.h"

static const double STILL_UNITS = 0.01;

static double clamp_to_tile(double coordinate, int index) {
    return fmin(fmax(coordinate, index * TILE_UNITS), (index + 1) * TILE_UNITS);
}

/* Moves a circle out of the nearest wall that it overlaps. A circle slips round corners, so a
 * prediction that starts a little off also ends only a little off. */
static FreshetPoint push_out(const Map *map, FreshetPoint center) {
    FreshetPoint nearest = center;
    double gap = BODY_RADIUS;
    int left = map_index_of(center.x - BODY_RADIUS), right = map_index_of(center.x + BODY_RADIUS);
    int top = map_index_of(center.y - BODY_RADIUS), bottom = map_index_of(center.y + BODY_RADIUS);
    for (int row = top; row <= bottom; row++) {
        for (int column = left; column <= right; column++) {
            if (map_tile(map, column, row) != TILE_WALL) continue;
            FreshetPoint touch = {clamp_to_tile(center.x, column), clamp_to_tile(center.y, row)};
            if (distance_between(center, touch) >= gap) continue;
            gap = distance_between(center, touch);
            nearest = touch;
        }
    }
    if (gap == 0 || gap == BODY_RADIUS) return center;
    return (FreshetPoint){nearest.x + (center.x - nearest.x) * BODY_RADIUS / gap,
                          nearest.y + (center.y - nearest.y) * BODY_RADIUS / gap};
}

Body physics_step(const Map *map, FreshetPoint position, FreshetPoint direction) {
    double stride = (double)FIGHTER_SPEED / FRESHET_TICKS_PER_SECOND /
                    fmax(distance_between((FreshetPoint){0}, direction), 1);
    FreshetPoint next = {position.x + direction.x * stride, position.y + direction.y * stride};
    next = push_out(map, push_out(map, next)); /* A corner has two walls. */
    if (distance_between(position, next) < STILL_UNITS) return (Body){.position = position};
    return (Body){next,
                  {(next.x - position.x) * FRESHET_TICKS_PER_SECOND,
                   (next.y - position.y) * FRESHET_TICKS_PER_SECOND}};
}
