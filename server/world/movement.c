#include "server/world/world.h"

#include "support/numbers.h"

#include <math.h>

/* A segment that may go on for ever is renewed, since its age on the wire has a limit. */
enum {
    SEGMENT_TICKS_MAX = 1 << 24,
    ACCELERATED_SEGMENT_TICKS_MAX = ACCELERATED_TICKS_MAX / 2
};

enum {
    MOVERS_AHEAD = 12
};

/* An acceleration is taken to go on once it has changed this little in each tick for this long. */
static const double STEADY_SHARE = 0.05;
#define STEADY_TIME MILLIS(150)

/* Progress along it follows from the time since its start, so no step is lost at a waypoint. */
typedef struct Path {
    Stamp started_at;
    double passed_steps; /* The length up to the point before `next`. */
    size_t next, count;
    Point points[]; /* The first is where it started. */
} Path;

/* What rounding would lose. A game that turns an entity a little in each tick starts as many
 * segments, and the errors of their starts and angles would add up. */
typedef struct Turning {
    Motion course; /* The segment that the present one continues. */
    double facing_radians;
    FreshetRotation rotation;
} Turning;

static const Space *space_of(const Entity *entity) {
    return &entity->world->space;
}

static Turning *turning_of(Entity *entity) {
    if (!entity->turning) entity->turning = NEW(Turning);
    return entity->turning;
}

static Tick current_tick(const Entity *entity) {
    return (Tick)entity->world->universe->tick;
}

static void drop_orders(Entity *entity) {
    free(entity->path);
    entity->path = NULL;
    if (entity->placement) entity->placement->at = 0;
}

static Motion continued(const Entity *entity) {
    return motion_then_same(&entity->motion, current_tick(entity), space_of(entity));
}

static Motion facing_like(Motion motion, const Motion *model) {
    motion.has_facing = model->has_facing;
    motion.facing = model->facing;
    motion.rotation = model->rotation;
    return motion;
}

static void turn_on_course(Entity *entity, const Motion *facing) {
    Turning *turning = turning_of(entity);
    if (!entity->keeps_course) turning->course = entity->motion;
    Motion next = facing_like(
        motion_then_same(&turning->course, current_tick(entity), space_of(entity)), facing);
    world_set_motion(entity, &next);
    entity->keeps_course = true;
}

static void change_course(Entity *entity, const Motion *motion) {
    Motion same = continued(entity), turned = facing_like(same, motion);
    if (motion_equal(&same, motion)) return;
    if (same.type != MOTION_REST && motion_equal(&turned, motion) && !entity_is_placed(entity))
        turn_on_course(entity, motion);
    else
        world_set_motion(entity, motion);
}

/* A leg of no length is still a walk, so that it arrives in the next tick like any other. */
static void walk_leg(Entity *entity, Point to, uint32_t speed) {
    Motion leg =
        motion_then_walk(&entity->motion, current_tick(entity), space_of(entity), to, speed);
    leg.type = MOTION_WALK;
    leg.vector = to;
    leg.speed = speed;
    change_course(entity, &leg);
}

static bool lies_on_the_way(Point point, Point from, Point to) {
    Point a = point_minus(point, from), b = point_minus(to, point);
    int64_t ax = a.x, ay = a.y, az = a.z;
    return ax * b.y == ay * b.x && ay * b.z == az * b.y && az * b.x == ax * b.z &&
           ax * b.x + ay * b.y + az * b.z >= 0;
}

/* A straight run of waypoints, as from a search on a grid, is one leg and so one record. */
static Path *path_through(const Entity *entity, const Point *waypoints, size_t count) {
    Path *path = allocate(1, sizeof(Path) + (count + 1) * sizeof(Point));
    *path = (Path){.started_at = entity->world->universe->tick, .next = 1, .count = 1};
    path->points[0] = entity->position;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count ||
            !lies_on_the_way(waypoints[i], path->points[path->count - 1], waypoints[i + 1]))
            path->points[path->count++] = waypoints[i];
    return path;
}

void entity_walk(Entity *entity, const Point *waypoints, size_t count, uint32_t speed) {
    drop_orders(entity);
    if (count > 1) entity->path = path_through(entity, waypoints, count);
    walk_leg(entity, entity->path ? entity->path->points[1] : waypoints[0], speed);
}

void entity_move(Entity *entity, Point velocity, Point acceleration) {
    drop_orders(entity);
    Motion next = motion_then_move(&entity->motion, current_tick(entity), space_of(entity),
                                   velocity, acceleration);
    change_course(entity, &next);
}

void entity_teleport(Entity *entity, Point to) {
    drop_orders(entity);
    Motion rest = motion_then_rest(&entity->motion, current_tick(entity), space_of(entity));
    rest.from = to;
    world_set_motion(entity, &rest);
    entity->teleported_at = entity->moved_at;
}

void entity_face(Entity *entity, double radians) {
    const Space *space = space_of(entity);
    Motion next =
        facing_like(continued(entity),
                    &(Motion){.has_facing = true, .facing = facing_from_radians(radians, space)});
    if (facing_dropped_bits(space))
        turning_of(entity)->facing_radians = remainder(radians, 2 * M_PI);
    entity->faces_by_order = true;
    change_course(entity, &next);
}

void entity_rotate(Entity *entity, FreshetRotation unit) {
    Motion next = facing_like(continued(entity), &(Motion){.rotation = rotation_pack(unit)});
    turning_of(entity)->rotation = unit;
    change_course(entity, &next);
}

double entity_facing_radians(const Entity *entity) {
    const Motion *motion = &entity->motion;
    const Turning *turning = entity->turning;
    if (motion->rotation) return rotation_facing_radians(turning->rotation);
    bool is_rounded =
        turning && motion->has_facing &&
        facing_from_radians(turning->facing_radians, space_of(entity)) == motion->facing;
    return is_rounded ? turning->facing_radians : motion_facing_radians(motion);
}

FreshetRotation entity_rotation(const Entity *entity) {
    return entity->motion.rotation ? entity->turning->rotation
                                   : rotation_from_facing(entity_facing_radians(entity));
}

bool entity_is_placed(const Entity *entity) {
    Stamp placed_at = entity->placement ? entity->placement->at : 0;
    return placed_at && placed_at + 1 >= entity->world->universe->tick;
}

FreshetPoint entity_exact_position(const Entity *entity) {
    return entity_is_placed(entity) ? entity->placement->position
                                    : point_units(entity->position, space_of(entity));
}

FreshetPoint entity_exact_velocity(const Entity *entity) {
    return entity_is_placed(entity)
               ? entity->placement->velocity
               : motion_velocity(&entity->motion, current_tick(entity), space_of(entity));
}

static void note_acceleration(const Entity *entity, Placement *next) {
    const Placement *last = entity->placement;
    const Space *space = space_of(entity);
    bool is_again = last->at == next->at;
    FreshetPoint before = entity_is_placed(entity)
                              ? last->velocity
                              : motion_velocity(&entity->motion, (Tick)next->at - 1, space);
    next->acceleration = vector_times(vector_minus(next->velocity, before), space->tick_rate);
    if (is_again) next->acceleration = vector_plus(next->acceleration, last->acceleration);
    if (vector_length(vector_minus(next->acceleration, last->acceleration)) <
        STEADY_SHARE * vector_length(next->acceleration))
        next->steady_ticks = last->steady_ticks + !is_again;
}

/* A guess that is wrong costs a record, and nothing else. */
static Point likely_acceleration(const Placement *placement, const Space *space) {
    if (placement->steady_ticks >= whole_ticks_in(STEADY_TIME, space->tick_rate)) {
        FreshetPoint gravity = vector_units(space->gravity, space);
        bool is_gravity = vector_length(vector_minus(placement->acceleration, gravity)) <
                          STEADY_SHARE * vector_length(gravity);
        return is_gravity ? space->gravity : vector_steps(placement->acceleration, space);
    }
    if (point_is_zero(space->gravity)) return (Point){0};
    FreshetPoint gravity = vector_units(space->gravity, space);
    double share = vector_dot(placement->acceleration, gravity) / vector_dot(gravity, gravity);
    /* A sudden change that leaves it rising or sinking is most likely a jump. */
    bool falls = fabs(share - 1) < 0.5 ||
                 (fabs(share) >= 0.5 && vector_dot(placement->velocity, gravity) != 0);
    return falls ? space->gravity : (Point){0};
}

void entity_place(Entity *entity, FreshetPoint position, FreshetPoint velocity, double tolerance) {
    const Space *space = space_of(entity);
    Placement placement = {entity->world->universe->tick, space_clamp(space, position),
                           space_project(space, velocity)};
    bool may_accelerate = space->has_height || !point_is_zero(space->gravity);
    if (!entity->placement) entity->placement = NEW(Placement);
    if (may_accelerate) note_acceleration(entity, &placement);
    drop_orders(entity);
    *entity->placement = placement;

    Motion next = motion_then_move(
        &entity->motion, current_tick(entity), space, vector_steps(velocity, space),
        may_accelerate ? likely_acceleration(&placement, space) : (Point){0});
    FreshetPoint error = vector_minus(placement.position, point_units(entity->position, space));
    /* A stop is always told, or clients would see it push against a wall for ever. */
    bool type_fits = entity->motion.type == MOTION_REST ||
                     (motion_is_open(&entity->motion) && motion_is_open(&next));
    if (vector_length(error) <= tolerance && type_fits) return;

    next.from = point_within(position, space);
    if (entity->faces_by_order && !next.rotation) {
        next.has_facing = true;
        next.facing = facing_from_radians(motion_facing_radians(&entity->motion), space);
    }
    world_set_motion(entity, &next);
}

/* Passes the waypoints that the time has sufficed for, and returns where that leaves it. */
static Point follow_path(Path *path, uint32_t speed, Stamp now, uint32_t tick_rate) {
    double walked_steps = (double)speed * (double)(now - path->started_at) / tick_rate;
    for (; path->next < path->count; path->next++) {
        Point from = path->points[path->next - 1], to = path->points[path->next];
        double length = sqrt((double)point_distance_squared(from, to));
        /* A segment rounds its length down, so it may end up to a step early. */
        double along = fmax(walked_steps - path->passed_steps, 0);
        if (along + 1 <= length)
            return (Point){from.x + (int32_t)lround((to.x - from.x) * along / length),
                           from.y + (int32_t)lround((to.y - from.y) * along / length),
                           from.z + (int32_t)lround((to.z - from.z) * along / length)};
        path->passed_steps += length;
    }
    return path->points[path->count - 1];
}

/* The entity stands where its next segment starts, which on a path is past the last one's end. */
static void finish_leg(Entity *entity, Ids *arrived) {
    Path *path = entity->path;
    Motion next = motion_then_rest(&entity->motion, current_tick(entity), space_of(entity));
    if (path && path->next < path->count) {
        Point to = path->points[path->next];
        next.type = MOTION_WALK;
        next.vector = to;
        next.speed = entity->motion.speed;
        if (ground_distance_squared(entity->position, to)) {
            next.has_facing = false;
            next.facing = 0;
        }
    } else {
        drop_orders(entity);
        ARRAY_PUSH(*arrived, entity->id);
    }
    next.from = entity->position;
    world_set_motion(entity, &next);
}

static bool needs_renewal(const Motion *motion, Tick tick) {
    int32_t age = ticks_since(tick, motion->start);
    return age > ACCELERATED_SEGMENT_TICKS_MAX &&
           (motion->type == MOTION_ACCELERATED || age > SEGMENT_TICKS_MAX);
}

void world_advance(World *world, Ids *arrived) {
    Tick tick = (Tick)world->universe->tick;
    const Space *space = &world->space;
    int64_t longest_step_squared = 0;
    jumps_forget_old(&world->jumps, tick, space->tick_rate);
    /* Downwards, because one that stops leaves the list. */
    for (size_t i = world->movers.count; i--;) {
        if (i >= MOVERS_AHEAD) prefetch(world->movers.items[i - MOVERS_AHEAD], CACHE_LINE_BYTES);
        Entity *entity = world->movers.items[i];
        Point position = motion_position(&entity->motion, tick, space);
        bool leg_has_ended = motion_has_arrived(&entity->motion, tick, space);
        if (leg_has_ended && entity->path)
            position = follow_path(entity->path, entity->motion.speed, world->universe->tick,
                                   space->tick_rate);
        int64_t step_squared = ground_distance_squared(position, entity->position);
        longest_step_squared = MAX(longest_step_squared, step_squared);
        grid_move(&world->grid, entity, position);
        if (leg_has_ended) {
            finish_leg(entity, arrived);
        } else if (needs_renewal(&entity->motion, tick)) {
            Motion next = continued(entity);
            world_set_motion(entity, &next);
        }
    }
    world->drift += (uint64_t)ceil(sqrt((double)longest_step_squared));
}
