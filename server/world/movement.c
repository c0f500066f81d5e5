#include "server/world/movement.h"

#include "support/numbers.h"

#include <math.h>
#include <string.h>

/* Ages on the wire are 31 bits, and only a velocity can go on for ever. */
enum {
    SEGMENT_TICKS_MAX = 1 << 24
};

enum {
    MOVERS_AHEAD = 12
};

/* The waypoints after the one that the entity is walking to. */
typedef struct Path {
    size_t next, count;
    Point waypoints[];
} Path;

static Tick current_tick(const Entity *entity) {
    return (Tick)entity->world->universe->tick;
}

static void drop_orders(Entity *entity) {
    free(entity->path);
    entity->path = NULL;
    entity->placed_at = 0;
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

void entity_walk(Entity *entity, const Point *waypoints, size_t count, uint32_t speed) {
    drop_orders(entity);
    if (count > 1) {
        entity->path = allocate(1, sizeof(Path) + (count - 1) * sizeof(Point));
        entity->path->count = count - 1;
        memcpy(entity->path->waypoints, waypoints + 1, (count - 1) * sizeof(Point));
    }
    walk_leg(entity, waypoints[0], speed);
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
    return entity->placed_at && entity->placed_at + 1 >= entity->world->universe->tick;
}

void entity_place(Entity *entity, FreshetPoint position, FreshetPoint velocity, double tolerance) {
    const World *world = entity->world;
    FreshetPoint size = point_units(world->bounds), estimate = point_units(entity->position);
    position = (FreshetPoint){CLAMP(position.x, 0, size.x), CLAMP(position.y, 0, size.y)};
    drop_orders(entity);
    entity->placed_at = world->universe->tick;
    entity->placed_position = position;
    entity->placed_velocity = velocity;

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

static void finish_leg(Entity *entity, Ids *arrived) {
    Path *path = entity->path;
    if (path && path->next < path->count) {
        walk_leg(entity, path->waypoints[path->next++], entity->motion.speed);
        return;
    }
    entity_move(entity, (Point){0});
    ARRAY_PUSH(*arrived, entity->id);
}

void world_advance(World *world, Ids *arrived) {
    Tick tick = (Tick)world->universe->tick;
    int64_t longest_step_squared = 0;
    /* Downwards, because one that stops leaves the list. */
    for (size_t i = world->movers.count; i--;) {
        if (i >= MOVERS_AHEAD) prefetch(world->movers.items[i - MOVERS_AHEAD], sizeof(Motion));
        Entity *entity = world->movers.items[i];
        Point position = motion_position(&entity->motion, tick, world->bounds);
        int64_t step_squared = point_distance_squared(position, entity->position);
        longest_step_squared = MAX(longest_step_squared, step_squared);
        grid_move(&world->grid, entity, position);
        if (motion_has_arrived(&entity->motion, tick)) {
            finish_leg(entity, arrived);
        } else if (ticks_since(tick, entity->motion.start) > SEGMENT_TICKS_MAX) {
            Motion next = continued(entity);
            world_set_motion(entity, &next);
        }
    }
    world->drift += (uint64_t)ceil(sqrt((double)longest_step_squared));
}
