#include "protocol/space.h"

#include "support/numbers.h"

enum {
    FLAT_WORLD_ITEMS = 3 /* The epoch, the width and the height. */
};

bool space_settle(FreshetSchema *game, Space *space, Failure *failure) {
    if (!game->tick_rate) game->tick_rate = FRESHET_TICKS_PER_SECOND;
    if (!game->axes) game->axes = 2;
    if (!game->resolution) game->resolution = RESOLUTION_DEFAULT;
    if (game->tick_rate < TICK_RATE_MIN || game->tick_rate > TICK_RATE_MAX)
        return fail(failure, "tick_rate is %d to %d, not %u", TICK_RATE_MIN, TICK_RATE_MAX,
                    game->tick_rate);
    if (game->axes != 2 && game->axes != 3)
        return fail(failure, "axes is 2 or 3, not %u", game->axes);
    if (game->resolution > RESOLUTION_MAX || game->resolution & (game->resolution - 1))
        return fail(failure, "resolution is a power of two up to %d, not %u", RESOLUTION_MAX,
                    game->resolution);
    *space = (Space){.tick_rate = game->tick_rate,
                     .resolution = (int32_t)game->resolution,
                     .has_height = game->axes == 3,
                     .has_rotation = game->rotation};
    if (!(vector_length(game->gravity) <= speed_units_max(space)))
        return fail(failure, "gravity is %g at most at this resolution", speed_units_max(space));
    if (game->gravity.z != 0 && !space->has_height)
        return fail(failure, "gravity along z needs .axes = 3");
    space->gravity = vector_steps(game->gravity, space);
    double side = space_side_units_max(space);
    return space_set_world(space, (FreshetPoint){0}, (FreshetPoint){side, side, side}, failure);
}

/* ---- Worlds ---- */

int32_t space_side_units_max(const Space *space) {
    return MIN(WORLD_UNITS_MAX, WORLD_STEPS_MAX / space->resolution);
}

static bool is_whole_up_to(FreshetPoint point, double max) {
    return point.x == trunc(point.x) && point.y == trunc(point.y) && point.z == trunc(point.z) &&
           fmax(fmax(fabs(point.x), fabs(point.y)), fabs(point.z)) <= max;
}

static Point truncated(FreshetPoint point) {
    return (Point){(int32_t)point.x, (int32_t)point.y, (int32_t)point.z};
}

bool space_set_world(Space *space, FreshetPoint origin, FreshetPoint size, Failure *failure) {
    origin = space_project(space, origin);
    size = space_project(space, size);
    if (!is_whole_up_to(size, space_side_units_max(space)))
        return fail(failure, "a world is %d units a side at most at a resolution of %d",
                    space_side_units_max(space), space->resolution);
    if (!is_whole_up_to(origin, WORLD_UNITS_MAX))
        return fail(failure, "a world's origin is whole units, within %d of 0", WORLD_UNITS_MAX);
    space->origin = truncated(origin);
    space->bounds = truncated(vector_times(size, space->resolution));
    return true;
}

FreshetPoint space_origin(const Space *space) {
    return (FreshetPoint){space->origin.x, space->origin.y, space->origin.z};
}

FreshetPoint space_size(const Space *space) {
    return vector_units(space->bounds, space);
}

Bytes space_encode_world(const Space *space, uint8_t epoch, Buffer *out) {
    Point size = truncated(space_size(space)), origin = space->origin;
    FreshetValue items[] = {freshet_int(epoch),   freshet_int(size.x),   freshet_int(size.y),
                            freshet_int(size.z),  freshet_int(origin.x), freshet_int(origin.y),
                            freshet_int(origin.z)};
    size_t count = size.z || !point_is_zero(origin) ? COUNT_OF(items) : FLAT_WORLD_ITEMS;
    return message_encode(out, MESSAGE_WORLD, freshet_list(items, count), STRUCTS_AS_ARRAYS);
}

static double take_optional_integer(Items *items) {
    FreshetValue value = take_value(items);
    items->failed |= value.type != FRESHET_INT && value.type != FRESHET_NONE;
    return value.type == FRESHET_INT ? (double)value.as.integer : 0;
}

void space_take_world(Space *space, Items *items) {
    FreshetPoint size, origin;
    size.x = take_u32(items);
    size.y = take_u32(items);
    size.z = take_optional_integer(items);
    origin.x = take_optional_integer(items);
    origin.y = take_optional_integer(items);
    origin.z = take_optional_integer(items);
    items->failed |= size.z < 0 || !space_set_world(space, origin, size, &(Failure){0});
}

/* ---- Units and steps ---- */

FreshetPoint space_clamp(const Space *space, FreshetPoint units) {
    FreshetPoint low = space_origin(space), high = point_units(space->bounds, space);
    return (FreshetPoint){CLAMP(units.x, low.x, high.x), CLAMP(units.y, low.y, high.y),
                          space->has_height ? CLAMP(units.z, low.z, high.z) : 0};
}

static int32_t steps_within(double units, int32_t low, int32_t high, const Space *space) {
    return (int32_t)lround(CLAMP(units * space->resolution, low, high));
}

Point point_within(FreshetPoint units, const Space *space) {
    Point origin = space->origin, bounds = space->bounds;
    return (Point){steps_within(units.x - origin.x, 0, bounds.x, space),
                   steps_within(units.y - origin.y, 0, bounds.y, space),
                   space->has_height ? steps_within(units.z - origin.z, 0, bounds.z, space) : 0};
}

FreshetPoint point_units(Point point, const Space *space) {
    return vector_plus(space_origin(space), vector_units(point, space));
}

Point vector_steps(FreshetPoint units, const Space *space) {
    const int32_t max = SPEED_STEPS_MAX;
    units = space_project(space, units);
    /* Halved, so that the length of any finite vector is finite. */
    double half_length = vector_length(vector_times(units, 0.5)), limit = speed_units_max(space);
    units = vector_times(units, limit / fmax(half_length, limit / 2) / 2);
    return (Point){steps_within(units.x, -max, max, space), steps_within(units.y, -max, max, space),
                   space->has_height ? steps_within(units.z, -max, max, space) : 0};
}

FreshetPoint vector_units(Point vector, const Space *space) {
    return vector_times((FreshetPoint){vector.x, vector.y, vector.z}, 1.0 / space->resolution);
}

uint32_t speed_from_units(double units_per_second, const Space *space) {
    return steps_within(units_per_second, 0, SPEED_STEPS_MAX, space);
}

double speed_units_max(const Space *space) {
    return (double)SPEED_STEPS_MAX / space->resolution;
}

Point steer_velocity(FreshetPoint direction, double speed, const Space *space) {
    direction = space_project(space, direction);
    return vector_steps(vector_times(direction, speed / fmax(1, vector_length(direction))), space);
}
