/* How a game measures space and time. Inside Freshet a point is a whole number of steps from its
 * world's lowest corner, so it is never negative. Only the public calls deal in units. */
#pragma once

#include "protocol/message.h"
#include "protocol/ticks.h"
#include "protocol/vector.h"

#include <freshet/schema.h>

enum {
    RESOLUTION_DEFAULT = 8,
    RESOLUTION_MAX = 1024,
    WORLD_STEPS_MAX = 1 << 22,
    SPEED_STEPS_MAX = 1 << 20, /* A second. It bounds an acceleration too. */
};

/* A position in steps, or a velocity or an acceleration in steps and seconds. A flat z is 0. */
typedef struct Point {
    int32_t x, y, z;
} Point;

typedef struct Space {
    uint32_t tick_rate;
    int32_t resolution; /* Steps in a unit. */
    bool has_height, has_rotation;
    Point gravity;

    /* These two are a world's own. A schema's space is the largest world, at 0. */
    Point origin; /* In whole units. */
    Point bounds;
} Space;

static inline bool point_equal(Point a, Point b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool point_is_zero(Point point) {
    return !(point.x | point.y | point.z);
}

static inline Point point_minus(Point a, Point b) {
    return (Point){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* Views go by this one. */
static inline int64_t ground_distance_squared(Point a, Point b) {
    int64_t dx = (int64_t)a.x - b.x, dy = (int64_t)a.y - b.y;
    return dx * dx + dy * dy;
}

static inline int64_t point_distance_squared(Point a, Point b) {
    int64_t dz = (int64_t)a.z - b.z;
    return ground_distance_squared(a, b) + dz * dz;
}

/* Fills in the game's defaults, and gives its space. */
bool space_settle(FreshetSchema *game, Space *space, Failure *failure);

/* Makes it the space of a world. Both points are in units, and a flat game's z is ignored. */
bool space_set_world(Space *space, FreshetPoint origin, FreshetPoint size, Failure *failure);
int32_t space_side_units_max(const Space *space);
FreshetPoint space_origin(const Space *space);
FreshetPoint space_size(const Space *space);

/* The `world` message. The reader takes the items after the epoch, and fails them if it must. */
Bytes space_encode_world(const Space *space, uint8_t epoch, Buffer *out);
void space_take_world(Space *space, Items *items);

/* A flat game's z may be anything, even unset. */
static inline FreshetPoint space_project(const Space *space, FreshetPoint units) {
    return (FreshetPoint){units.x, units.y, space->has_height ? units.z : 0};
}

/* The nearest position in the world. */
FreshetPoint space_clamp(const Space *space, FreshetPoint units);

/* Positions. The first rounds finite units, and clamps them to the world. */
Point point_within(FreshetPoint units, const Space *space);
FreshetPoint point_units(Point point, const Space *space);

/* Velocities and accelerations. Above the limit, one keeps its direction. */
Point vector_steps(FreshetPoint units, const Space *space);
FreshetPoint vector_units(Point vector, const Space *space);

uint32_t speed_from_units(double units_per_second, const Space *space);
double speed_units_max(const Space *space);

/* The velocity that the steer role asks for. */
Point steer_velocity(FreshetPoint direction, double speed, const Space *space);
