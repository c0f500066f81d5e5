/* The public calls that move entities. */
#include "protocol/sync/step_report.h"
#include "server/api/handles.h"

#include <math.h>

enum {
    WAYPOINTS_MAX = 4096,
    PLACE_TOLERANCE_STEPS = 4
};

FreshetPoint freshet_position(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    return found ? entity_exact_position(found) : (FreshetPoint){0};
}

FreshetPoint freshet_velocity(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    return found ? entity_exact_velocity(found) : (FreshetPoint){0};
}

double freshet_facing(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    return found ? entity_facing_radians(found) : 0;
}

FreshetRotation freshet_rotation(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    return found ? entity_rotation(found) : (FreshetRotation){0};
}

/* The motion still happens, at the limit. */
static void check_limit(Simulation *sim, const char *call, const char *what, FreshetPoint vector) {
    const Space *space = &sim->schema->space;
    double length = vector_length(space_project(space, vector));
    if (length > speed_units_max(space))
        report_misuse(sim, call, "%s of %g is cut to %.0f units a second", what, length,
                      speed_units_max(space));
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
        points[i] = point_within(waypoints[i], &entity->world->space);
    }
    check_limit(sim, call, "a speed", (FreshetPoint){speed});
    uint32_t speed_steps =
        speed_from_units(speed > 0 ? speed : entity->kind->speed, &entity->world->space);
    entity_walk(entity, points, count, MAX(speed_steps, 1));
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
    check_limit(entity.server, __func__, "a speed", velocity);
    entity_move(moved, vector_steps(velocity, &moved->world->space), (Point){0});
}

void freshet_launch(FreshetEntity entity, FreshetPoint velocity, FreshetPoint acceleration) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (!moved || !CHECK_FINITE(entity.server, velocity) ||
        !CHECK_FINITE(entity.server, acceleration))
        return;
    check_limit(entity.server, __func__, "a speed", velocity);
    check_limit(entity.server, __func__, "an acceleration", acceleration);
    const Space *space = &moved->world->space;
    entity_move(moved, vector_steps(velocity, space), vector_steps(acceleration, space));
}

void freshet_steer(FreshetEntity entity, FreshetPoint direction) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (!moved || !CHECK_FINITE(entity.server, direction)) return;
    Point velocity = steer_velocity(direction, moved->kind->speed, &moved->world->space);
    if (!point_is_zero(velocity) || moved->motion.type == MOTION_VELOCITY)
        entity_move(moved, velocity, (Point){0});
}

void freshet_stop(FreshetEntity entity) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (moved) entity_move(moved, (Point){0}, (Point){0});
}

void freshet_teleport(FreshetEntity entity, FreshetPoint to) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (moved && CHECK_FINITE(entity.server, to))
        entity_teleport(moved, point_within(to, &moved->world->space));
}

void freshet_face(FreshetEntity entity, double radians) {
    Entity *turned = ENTITY_TO_CHANGE(entity);
    if (turned && check_finite(entity.server, __func__, "radians", (FreshetPoint){radians, 0}))
        entity_face(turned, radians);
}

void freshet_rotate(FreshetEntity entity, FreshetRotation rotation) {
    Entity *turned = ENTITY_TO_CHANGE(entity);
    if (!turned) return;
    if (!turned->world->space.has_rotation)
        MISUSE(entity.server, "the game needs .rotation = true");
    else if (!rotation_normalize(&rotation))
        MISUSE(entity.server, "the rotation is zero or not finite");
    else
        entity_rotate(turned, rotation);
}

void freshet_place(FreshetEntity entity, FreshetPoint position, FreshetPoint velocity) {
    Entity *moved = ENTITY_TO_CHANGE(entity);
    if (!moved || !CHECK_FINITE(entity.server, position) || !CHECK_FINITE(entity.server, velocity))
        return;
    check_limit(entity.server, __func__, "a speed", velocity);
    if (entity.server->game->input_per_tick && moved->owner) {
        position = exact_round(space_project(&moved->world->space, position));
        velocity = exact_round(space_project(&moved->world->space, velocity));
    }
    double tolerance = entity.server->game->place_tolerance,
           step = 1.0 / moved->world->space.resolution;
    /* Segments are in steps, so a finer tolerance would start a new one in every tick. */
    entity_place(moved, position, velocity,
                 tolerance > 0 ? fmax(tolerance, step) : PLACE_TOLERANCE_STEPS * step);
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
