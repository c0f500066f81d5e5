#include "server/world/world.h"

#include "support/numbers.h"

#include <math.h>

/* Ages on the wire are 31 bits, and only a velocity can go on for ever. */
enum {
    SEGMENT_TICKS_MAX = 1 << 24
};

enum {
    MOVERS_AHEAD = 12
};

/* Progress along it follows from the time since its start, so no step is lost at a waypoint. */
typedef struct Path {
    Stamp started_at;
    double passed_eighths; /* The length up to the point before `next`. */
    size_t next, count;
    Point points[]; /* The first is where it started. */
} Path;

static Tick current_tick(const Entity *entity) {
    return (Tick)entity->world->universe->tick;
}

static void drop_orders(Entity *entity) {
    free(entity->path);
    entity->path = NULL;
    if (entity->placement) entity->placement->at = 0;
}

static void change_course(Entity *entity, const Motion *motion) {
    Motion same_course = entity->motion;
    same_course.from = entity->position;
    same_course.start = motion->start;
    if (!motion_equal(&same_course, motion)) world_set_motion(entity, motion);
}

/* A leg of no length is still a walk, so that it arrives in the next tick like any other. */
static void walk_leg(Entity *entity, Point to, uint32_t speed) {
    Motion leg =
        motion_then_walk(&entity->motion, current_tick(entity), entity->world->bounds, to, speed);
    leg.type = MOTION_WALK;
    leg.vector = to;
    leg.speed = speed;
    change_course(entity, &leg);
}

static bool lies_on_the_way(Point point, Point from, Point to) {
    int64_t ax = point.x - from.x, ay = point.y - from.y, bx = to.x - point.x, by = to.y - point.y;
    return ax * by == ay * bx && ax * bx + ay * by >= 0;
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

void entity_move(Entity *entity, Point velocity) {
    drop_orders(entity);
    Motion next =
        motion_then_move(&entity->motion, current_tick(entity), entity->world->bounds, velocity);
    change_course(entity, &next);
}

void entity_teleport(Entity *entity, Point to) {
    drop_orders(entity);
    Motion rest = motion_then_rest(&entity->motion, current_tick(entity), entity->world->bounds);
    rest.from = to;
    world_set_motion(entity, &rest);
    entity->teleported_at = entity->moved_at;
}

/* The same course from here. */
static Motion continued(const Entity *entity) {
    Motion next = entity->motion;
    next.from = entity->position;
    next.start = current_tick(entity);
    return next;
}

void entity_face(Entity *entity, uint16_t facing) {
    Motion next = continued(entity);
    next.has_facing = true;
    next.facing = facing;
    entity->faces_by_order = true;
    change_course(entity, &next);
}

bool entity_is_placed(const Entity *entity) {
    Stamp placed_at = entity->placement ? entity->placement->at : 0;
    return placed_at && placed_at + 1 >= entity->world->universe->tick;
}

void entity_place(Entity *entity, FreshetPoint position, FreshetPoint velocity, double tolerance) {
    const World *world = entity->world;
    FreshetPoint size = point_units(world->bounds), estimate = point_units(entity->position);
    position = (FreshetPoint){CLAMP(position.x, 0, size.x), CLAMP(position.y, 0, size.y)};
    drop_orders(entity);
    if (!entity->placement) entity->placement = NEW(Placement);
    *entity->placement = (Placement){world->universe->tick, position, velocity};

    Motion next = motion_then_move(&entity->motion, current_tick(entity), world->bounds,
                                   velocity_from_units(velocity));
    bool close_enough = hypot(position.x - estimate.x, position.y - estimate.y) <= tolerance;
    /* A stop is always told, or clients would see it push against a wall for ever. */
    bool type_fits = entity->motion.type == MOTION_REST || entity->motion.type == next.type;
    if (close_enough && type_fits) return;

    next.from = point_within(position, world->bounds);
    if (entity->faces_by_order) {
        next.has_facing = true;
        next.facing = facing_from_radians(motion_facing_radians(&entity->motion));
    }
    world_set_motion(entity, &next);
}

/* Passes the waypoints that the time has sufficed for, and returns where that leaves it. */
static Point follow_path(Path *path, uint32_t speed, Stamp now) {
    double walked_eighths = (double)speed * (double)(now - path->started_at) / TICKS_PER_SECOND;
    for (; path->next < path->count; path->next++) {
        Point from = path->points[path->next - 1], to = path->points[path->next];
        double length = sqrt((double)point_distance_squared(from, to));
        /* A segment rounds its length down, so it may end up to an eighth early. */
        double along = fmax(walked_eighths - path->passed_eighths, 0);
        if (along + 1 <= length)
            return (Point){from.x + (int32_t)lround((to.x - from.x) * along / length),
                           from.y + (int32_t)lround((to.y - from.y) * along / length)};
        path->passed_eighths += length;
    }
    return path->points[path->count - 1];
}

/* The entity stands where its next segment starts, which on a path is past the last one's end. */
static void finish_leg(Entity *entity, Ids *arrived) {
    Path *path = entity->path;
    Motion next = motion_then_rest(&entity->motion, current_tick(entity), entity->world->bounds);
    if (path && path->next < path->count) {
        next = (Motion){.type = MOTION_WALK,
                        .vector = path->points[path->next],
                        .speed = entity->motion.speed,
                        .start = current_tick(entity)};
    } else {
        drop_orders(entity);
        ARRAY_PUSH(*arrived, entity->id);
    }
    next.from = entity->position;
    world_set_motion(entity, &next);
}

void world_advance(World *world, Ids *arrived) {
    Tick tick = (Tick)world->universe->tick;
    int64_t longest_step_squared = 0;
    jumps_forget_old(&world->jumps, tick);
    /* Downwards, because one that stops leaves the list. */
    for (size_t i = world->movers.count; i--;) {
        if (i >= MOVERS_AHEAD) prefetch(world->movers.items[i - MOVERS_AHEAD], sizeof(Motion));
        Entity *entity = world->movers.items[i];
        Point position = motion_position(&entity->motion, tick, world->bounds);
        bool leg_has_ended = motion_has_arrived(&entity->motion, tick);
        if (leg_has_ended && entity->path)
            position = follow_path(entity->path, entity->motion.speed, world->universe->tick);
        int64_t step_squared = point_distance_squared(position, entity->position);
        longest_step_squared = MAX(longest_step_squared, step_squared);
        grid_move(&world->grid, entity, position);
        if (leg_has_ended) {
            finish_leg(entity, arrived);
        } else if (ticks_since(tick, entity->motion.start) > SEGMENT_TICKS_MAX) {
            Motion next = continued(entity);
            world_set_motion(entity, &next);
        }
    }
    world->drift += (uint64_t)ceil(sqrt((double)longest_step_squared));
}
