#include "protocol/motion.h"

#include "support/numbers.h"

/* Truncating would slow an entity down a little at each change of mind. */
static int64_t divide_rounded(int64_t dividend, int64_t divisor) {
    return (2 * dividend + (dividend < 0 ? -divisor : divisor)) / (2 * divisor);
}

static int64_t elapsed_ticks(const Motion *motion, Tick tick) {
    return MAX(ticks_since(tick, motion->start), 0);
}

/* In the unit of speed times ticks. The square is below 2^46, where IEEE sqrt truncates exactly. */
static int64_t walk_length(const Motion *motion, const Space *space) {
    return space->tick_rate *
           (int64_t)sqrt((double)point_distance_squared(motion->from, motion->vector));
}

bool motion_has_arrived(const Motion *motion, Tick tick, const Space *space) {
    return motion->type == MOTION_WALK &&
           motion->speed * elapsed_ticks(motion, tick) >= walk_length(motion, space);
}

static int32_t walk(int32_t from, int32_t to, int64_t walked, int64_t length) {
    return from + (int32_t)divide_rounded((to - from) * walked, length);
}

static Point walk_position(const Motion *motion, int64_t ticks, const Space *space) {
    Point from = motion->from, to = motion->vector;
    int64_t length = walk_length(motion, space), walked = motion->speed * ticks;
    if (walked >= length) return to;
    return (Point){walk(from.x, to.x, walked, length), walk(from.y, to.y, walked, length),
                   space->has_height ? walk(from.z, to.z, walked, length) : 0};
}

static int32_t displace(int32_t from, int64_t dividend, int64_t divisor, int32_t bound) {
    int64_t position = from + divide_rounded(dividend, divisor);
    return (int32_t)CLAMP(position, 0, bound);
}

static Point drift_position(const Motion *motion, int64_t ticks, const Space *space) {
    Point from = motion->from, velocity = motion->vector, bounds = space->bounds;
    int64_t rate = space->tick_rate;
    return (Point){displace(from.x, velocity.x * ticks, rate, bounds.x),
                   displace(from.y, velocity.y * ticks, rate, bounds.y),
                   space->has_height ? displace(from.z, velocity.z * ticks, rate, bounds.z) : 0};
}

/* The sum of what most games do in each tick: velocity += a / rate, then position += velocity /
 * rate.
 */
static Point accelerated_position(const Motion *motion, int64_t ticks, const Space *space) {
    Point from = motion->from, v = motion->vector, a = motion->acceleration, bounds = space->bounds;
    int64_t rate = space->tick_rate, t = MIN(ticks, ACCELERATED_TICKS_MAX);
    int64_t of_v = rate * t, of_a = t * (t + 1) / 2;
    return (Point){displace(from.x, v.x * of_v + a.x * of_a, rate * rate, bounds.x),
                   displace(from.y, v.y * of_v + a.y * of_a, rate * rate, bounds.y),
                   displace(from.z, v.z * of_v + a.z * of_a, rate * rate, bounds.z)};
}

Point motion_position(const Motion *motion, Tick tick, const Space *space) {
    int64_t ticks = elapsed_ticks(motion, tick);
    switch (motion->type) {
    case MOTION_WALK: return walk_position(motion, ticks, space);
    case MOTION_VELOCITY: return drift_position(motion, ticks, space);
    case MOTION_ACCELERATED: return accelerated_position(motion, ticks, space);
    default: return motion->from;
    }
}

FreshetPoint motion_position_between(const Motion *motion, Tick tick, double fraction,
                                     const Space *space) {
    return vector_between(point_units(motion_position(motion, tick, space), space),
                          point_units(motion_position(motion, tick + 1, space), space), fraction);
}

FreshetPoint motion_velocity(const Motion *motion, Tick tick, const Space *space) {
    if (motion->type == MOTION_WALK) {
        double length = fmax(sqrt((double)point_distance_squared(motion->from, motion->vector)), 1);
        return vector_times(vector_units(point_minus(motion->vector, motion->from), space),
                            motion->speed / length);
    }
    FreshetPoint velocity = vector_units(motion->vector, space);
    if (motion->type != MOTION_ACCELERATED) return velocity;
    double ticks = (double)MIN(elapsed_ticks(motion, tick), ACCELERATED_TICKS_MAX);
    FreshetPoint gain = vector_times(vector_units(motion->acceleration, space), ticks);
    return vector_plus(velocity,
                       (FreshetPoint){gain.x / space->tick_rate, gain.y / space->tick_rate,
                                      gain.z / space->tick_rate});
}

static Point direction_of(const Motion *motion) {
    return motion->type == MOTION_WALK ? point_minus(motion->vector, motion->from) : motion->vector;
}

double motion_heading_radians(const Motion *motion) {
    Point direction = direction_of(motion);
    return atan2(direction.y, direction.x);
}

double motion_facing_radians(const Motion *motion) {
    if (motion->rotation) return rotation_facing_radians(rotation_unpack(motion->rotation));
    return motion->has_facing ? facing_radians(motion->facing) : motion_heading_radians(motion);
}

FreshetRotation motion_rotation(const Motion *motion) {
    return motion->rotation ? rotation_unpack(motion->rotation)
                            : rotation_from_facing(motion_facing_radians(motion));
}

bool motion_equal(const Motion *a, const Motion *b) {
    return a->type == b->type && point_equal(a->from, b->from) &&
           point_equal(a->vector, b->vector) && a->speed == b->speed && a->facing == b->facing &&
           a->rotation == b->rotation && point_equal(a->acceleration, b->acceleration) &&
           (a->type == MOTION_REST || (a->has_facing == b->has_facing && a->start == b->start));
}

/* A rotation lasts. So does a facing, if the next segment goes nowhere on the ground. */
static Motion taking_over(Motion next, const Motion *motion, Tick tick, const Space *space) {
    Point direction = direction_of(&next);
    next.start = tick;
    next.rotation = motion->rotation;
    if (next.rotation || direction.x || direction.y) return next;
    next.facing = facing_from_radians(motion_facing_radians(motion), space);
    next.has_facing = next.facing != 0;
    return next;
}

Motion motion_then_same(const Motion *motion, Tick tick, const Space *space) {
    Motion next = *motion;
    next.from = motion_position(motion, tick, space);
    next.start = tick;
    if (next.type == MOTION_ACCELERATED)
        next.vector = vector_steps(motion_velocity(motion, tick, space), space);
    return next;
}

Motion motion_then_rest(const Motion *motion, Tick tick, const Space *space) {
    Motion rest = {.type = MOTION_REST, .from = motion_position(motion, tick, space)};
    return taking_over(rest, motion, tick, space);
}

Motion motion_then_walk(const Motion *motion, Tick tick, const Space *space, Point to,
                        uint32_t speed) {
    Point from = motion_position(motion, tick, space);
    if (point_equal(from, to) || !speed) return motion_then_rest(motion, tick, space);
    Motion next = {.type = MOTION_WALK, .from = from, .vector = to, .speed = speed};
    return taking_over(next, motion, tick, space);
}

Motion motion_then_move(const Motion *motion, Tick tick, const Space *space, Point velocity,
                        Point acceleration) {
    Motion next = {.type = !point_is_zero(acceleration) ? MOTION_ACCELERATED
                           : !point_is_zero(velocity)   ? MOTION_VELOCITY
                                                        : MOTION_REST,
                   .from = motion_position(motion, tick, space),
                   .vector = velocity,
                   .acceleration = acceleration};
    return taking_over(next, motion, tick, space);
}
