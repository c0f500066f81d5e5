/* Motion as intent. A position is a pure integer function of a segment and a tick, so the server,
 * the C client and gateway/web/lib agree on it to the bit. tests/vectors/motion.json holds them to
 * that. */
#pragma once

#include "protocol/ticks.h"

enum {
    EIGHTHS_PER_UNIT = 8,
    SPEED_EIGHTHS_MAX = 1 << 20,
    SPEED_UNITS_MAX = SPEED_EIGHTHS_MAX / EIGHTHS_PER_UNIT,
    REST_AGE_TICKS_MAX = 255, /* Nobody draws further back, so an older start says nothing. */
};

/* In eighths of a unit, or in eighths a second. */
typedef struct Point {
    int32_t x, y;
} Point;

typedef enum MotionType {
    MOTION_REST,
    MOTION_WALK,
    MOTION_VELOCITY
} MotionType;

typedef struct Motion {
    Point from;
    Point vector;   /* A walk's destination, or a velocity. Zero at rest. */
    uint32_t speed; /* Of a walk, in eighths a second. Otherwise zero. */
    Tick start;
    uint16_t facing; /* In 65,536ths of a turn. Zero without has_facing. */
    uint8_t type;
    bool has_facing; /* Without it, the segment faces where it goes. */
    bool teleport;
} Motion;

static inline bool point_equal(Point a, Point b) {
    return a.x == b.x && a.y == b.y;
}

static inline int64_t point_distance_squared(Point a, Point b) {
    int64_t dx = (int64_t)a.x - b.x, dy = (int64_t)a.y - b.y;
    return dx * dx + dy * dy;
}

/* Rounds finite units to eighths, and clamps them to a world that ends at `bounds`. */
Point point_within(FreshetPoint units, Point bounds);
FreshetPoint point_units(Point point);
Point velocity_from_units(FreshetPoint units_per_second);
uint32_t speed_from_units(double units_per_second);
uint16_t facing_from_radians(double radians);

/* The velocity that the steer role asks for. */
FreshetPoint steer_velocity(FreshetPoint direction, double speed);

Point motion_position(const Motion *motion, Tick tick, Point bounds);

/* Between ticks, for drawing. `fraction` is in [0, 1). */
FreshetPoint motion_position_between(const Motion *motion, Tick tick, double fraction,
                                     Point bounds);

bool motion_has_arrived(const Motion *motion, Tick tick);

/* In (-pi, pi]. */
double motion_facing_radians(const Motion *motion);

/* Whether both put an entity in the same place, facing the same way, from now on. */
bool motion_equal(const Motion *a, const Motion *b);

/* The segments that take over from `motion` at `tick`. One that would go nowhere is a rest. */
Motion motion_then_rest(const Motion *motion, Tick tick, Point bounds);
Motion motion_then_walk(const Motion *motion, Tick tick, Point bounds, Point to, uint32_t speed);
Motion motion_then_move(const Motion *motion, Tick tick, Point bounds, Point velocity);
