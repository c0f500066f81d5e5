#include "protocol/motion.h"

#include "support/numbers.h"

#include <math.h>

enum {
    FACING_STEPS = 65536
};

static int32_t eighths_within(double units, int32_t low, int32_t high) {
    return (int32_t)lround(CLAMP(units * EIGHTHS_PER_UNIT, low, high));
}

Point point_within(FreshetPoint units, Point bounds) {
    return (Point){eighths_within(units.x, 0, bounds.x), eighths_within(units.y, 0, bounds.y)};
}

FreshetPoint point_units(Point point) {
    return (FreshetPoint){(double)point.x / EIGHTHS_PER_UNIT, (double)point.y / EIGHTHS_PER_UNIT};
}

/* Above the limit it keeps its direction. */
Point velocity_from_units(FreshetPoint units_per_second) {
    double x = units_per_second.x, y = units_per_second.y;
    /* Halved, so that the length of any finite vector is finite. */
    double scale = SPEED_UNITS_MAX / fmax(hypot(x / 2, y / 2), SPEED_UNITS_MAX / 2.0) / 2;
    return (Point){eighths_within(x * scale, -SPEED_EIGHTHS_MAX, SPEED_EIGHTHS_MAX),
                   eighths_within(y * scale, -SPEED_EIGHTHS_MAX, SPEED_EIGHTHS_MAX)};
}

uint32_t speed_from_units(double units_per_second) {
    return eighths_within(units_per_second, 0, SPEED_EIGHTHS_MAX);
}

uint16_t facing_from_radians(double radians) {
    return (uint16_t)lround(remainder(radians, 2 * M_PI) / (2 * M_PI) * FACING_STEPS);
}

FreshetPoint steer_velocity(FreshetPoint direction, double speed) {
    double scale = speed / fmax(1, hypot(direction.x, direction.y));
    return (FreshetPoint){direction.x * scale, direction.y * scale};
}

/* Truncating would slow an entity down a little at each change of mind. */
static int64_t divide_rounded(int64_t dividend, int64_t divisor) {
    return (2 * dividend + (dividend < 0 ? -divisor : divisor)) / (2 * divisor);
}

static int64_t elapsed_ticks(const Motion *motion, Tick tick) {
    return MAX(ticks_since(tick, motion->start), 0);
}

/* In the unit of speed times ticks. The square is below 2^45, where IEEE sqrt truncates exactly. */
static int64_t walk_length(const Motion *motion) {
    return TICKS_PER_SECOND *
           (int64_t)sqrt((double)point_distance_squared(motion->from, motion->vector));
}

bool motion_has_arrived(const Motion *motion, Tick tick) {
    return motion->type == MOTION_WALK &&
           motion->speed * elapsed_ticks(motion, tick) >= walk_length(motion);
}

static Point walk_position(const Motion *motion, int64_t ticks) {
    Point from = motion->from, to = motion->vector;
    int64_t length = walk_length(motion), walked = motion->speed * ticks;
    if (walked >= length) return to;
    return (Point){from.x + (int32_t)divide_rounded((to.x - from.x) * walked, length),
                   from.y + (int32_t)divide_rounded((to.y - from.y) * walked, length)};
}

static int32_t drift(int32_t from, int32_t velocity, int64_t ticks, int32_t bound) {
    int64_t position = from + divide_rounded(velocity * ticks, TICKS_PER_SECOND);
    return (int32_t)CLAMP(position, 0, bound);
}

Point motion_position(const Motion *motion, Tick tick, Point bounds) {
    int64_t ticks = elapsed_ticks(motion, tick);
    if (motion->type == MOTION_REST) return motion->from;
    if (motion->type == MOTION_WALK) return walk_position(motion, ticks);
    return (Point){drift(motion->from.x, motion->vector.x, ticks, bounds.x),
                   drift(motion->from.y, motion->vector.y, ticks, bounds.y)};
}

FreshetPoint motion_position_between(const Motion *motion, Tick tick, double fraction,
                                     Point bounds) {
    FreshetPoint before = point_units(motion_position(motion, tick, bounds));
    FreshetPoint after = point_units(motion_position(motion, tick + 1, bounds));
    return (FreshetPoint){before.x + (after.x - before.x) * fraction,
                          before.y + (after.y - before.y) * fraction};
}

double motion_facing_radians(const Motion *motion) {
    if (motion->has_facing) {
        int steps =
            motion->facing > FACING_STEPS / 2 ? motion->facing - FACING_STEPS : motion->facing;
        return steps * (2 * M_PI / FACING_STEPS);
    }
    Point origin = motion->type == MOTION_WALK ? motion->from : (Point){0};
    return atan2(motion->vector.y - origin.y, motion->vector.x - origin.x);
}

bool motion_equal(const Motion *a, const Motion *b) {
    return a->type == b->type && point_equal(a->from, b->from) &&
           point_equal(a->vector, b->vector) && a->speed == b->speed && a->facing == b->facing &&
           (a->type == MOTION_REST || (a->has_facing == b->has_facing && a->start == b->start));
}

Motion motion_then_rest(const Motion *motion, Tick tick, Point bounds) {
    uint16_t facing = facing_from_radians(motion_facing_radians(motion));
    return (Motion){.type = MOTION_REST,
                    .from = motion_position(motion, tick, bounds),
                    .start = tick,
                    .facing = facing,
                    .has_facing = facing != 0};
}

Motion motion_then_walk(const Motion *motion, Tick tick, Point bounds, Point to, uint32_t speed) {
    Point from = motion_position(motion, tick, bounds);
    if (point_equal(from, to) || !speed) return motion_then_rest(motion, tick, bounds);
    return (Motion){.type = MOTION_WALK, .from = from, .vector = to, .speed = speed, .start = tick};
}

Motion motion_then_move(const Motion *motion, Tick tick, Point bounds, Point velocity) {
    if (!velocity.x && !velocity.y) return motion_then_rest(motion, tick, bounds);
    return (Motion){.type = MOTION_VELOCITY,
                    .from = motion_position(motion, tick, bounds),
                    .vector = velocity,
                    .start = tick};
}
