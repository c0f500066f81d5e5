/* The public calls that move entities. */
#include "server/api/handles.h"

#include <math.h>

enum {
    WAYPOINTS_MAX = 4096
};

static const double PLACE_TOLERANCE_DEFAULT = 0.5;

FreshetPoint freshet_position(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    if (!found) return (FreshetPoint){0};
    return entity_is_placed(found) ? found->placement->position : point_units(found->position);
}

FreshetPoint freshet_velocity(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    if (!found) return (FreshetPoint){0};
    if (entity_is_placed(found)) return found->placement->velocity;
    const Motion *motion = &found->motion;
    if (motion->type != MOTION_WALK) return point_units(motion->vector);
    double length = fmax(sqrt((double)point_distance_squared(motion->from, motion->vector)), 1);
    double scale = motion->speed / length / EIGHTHS_PER_UNIT;
    return (FreshetPoint){(motion->vector.x - motion->from.x) * scale,
                          (motion->vector.y - motion->from.y) * scale};
}

double freshet_facing(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    return found ? motion_facing_radians(&found->motion) : 0;
}

/* The motion still happens, at the limit. */
static void check_speed(Simulation *sim, const char *call, double speed) {
    if (speed > SPEED_UNITS_MAX)
        report_misuse(sim, call, "a speed of %g is cut to %d units a second", speed,
                      SPEED_UNITS_MAX);
}

static void walk(FreshetEntity handle, const FreshetPoint *waypoints, size_t count, double speed,
                 const char *call) {
    Simulation *sim = handle.server;
    Entity *entity = to_change(sim, entity_of(handle), call);
    if (!entity) return;
    if (!waypoints || count < 1 || count > WAYPOINTS_MAX || !(speed >= 0)) {
        report_misuse(sim, call, "needs 1 to %d waypoints, and a speed of 0 or more",
                      WAYPOINTS_MAX);
        return;
    }
    arena_clear(&sim->call_arena);
    Point *points = arena_allocate(&sim->call_arena, count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        if (!check_finite(sim, call, "a point", waypoints[i])) return;
        points[i] = point_within(waypoints[i], entity->world->bounds);
    }
    check_speed(sim, call, speed);
    uint32_t speed_eighths = speed_from_units(speed > 0 ? speed : entity->kind->speed);
    entity_walk(entity, points, count, MAX(speed_eighths, 1));
}

void freshet_walk_to(FreshetEntity entity, FreshetPoint to, double speed) {
    walk(entity, &to, 1, speed, __func__);
}

void freshet_walk_path(FreshetEntity entity, const FreshetPoint *waypoints, size_t count,
                       double speed) {
    walk(entity, waypoints, count, speed, __func__);
}

void freshet_move(FreshetEntity entity, FreshetPoint velocity) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (!moved || !CHECK_FINITE(entity.server, velocity)) return;
    check_speed(entity.server, __func__, hypot(velocity.x, velocity.y));
    entity_move(moved, velocity_from_units(velocity));
}

void freshet_steer(FreshetEntity entity, FreshetPoint direction) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (!moved || !CHECK_FINITE(entity.server, direction)) return;
    Point velocity = velocity_from_units(steer_velocity(direction, moved->kind->speed));
    if (velocity.x || velocity.y || moved->motion.type == MOTION_VELOCITY)
        entity_move(moved, velocity);
}

void freshet_stop(FreshetEntity entity) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (moved) entity_move(moved, (Point){0});
}

void freshet_teleport(FreshetEntity entity, FreshetPoint to) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (moved && CHECK_FINITE(entity.server, to))
        entity_teleport(moved, point_within(to, moved->world->bounds));
}

void freshet_face(FreshetEntity entity, double radians) {
    Entity *turned = ENTITY_TO_CHANGE(entity);
    if (turned && check_finite(entity.server, __func__, "radians", (FreshetPoint){radians, 0}))
        entity_face(turned, facing_from_radians(radians));
}

void freshet_place(FreshetEntity entity, FreshetPoint position, FreshetPoint velocity) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (!moved || !CHECK_FINITE(entity.server, position) || !CHECK_FINITE(entity.server, velocity))
        return;
    check_speed(entity.server, __func__, hypot(velocity.x, velocity.y));
    double tolerance = entity.server->game->place_tolerance;
    /* Segments are in eighths, so a finer tolerance would start a new one in every tick. */
    entity_place(moved, position, velocity,
                 tolerance > 0 ? fmax(tolerance, 1.0 / EIGHTHS_PER_UNIT) : PLACE_TOLERANCE_DEFAULT);
}

bool freshet_seen_at(FreshetPlayer player, FreshetEntity entity, FreshetPoint *position) {
    const Player *viewer = player_of(player);
    const Entity *seen = entity_of(entity);
    if (!viewer || !seen) return false;
    const Simulation *sim = player.server;
    if (!sim->clients->is_connected(viewer)) return false;
    if (!seen->history) {
        MISUSE(player.server, "the kind '%s' needs .rewind = true", seen->kind->name);
        return false;
    }
    const Sight *sight = sim->callback.command.player == player.id ? sim->callback.sight : NULL;
    if (sight && entity.id != freshet_avatar(player).id)
        return sim->clients->drew_at(viewer, seen, sight, position);
    /* The avatar is drawn in the present, and a client that sends no sight gets no rewind. */
    *position = freshet_position(entity);
    return sim->clients->holds(viewer, seen);
}
