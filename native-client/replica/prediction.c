#include "native-client/replica/prediction.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

enum {
    ACTIONS_MAX = 512,
    REPLAY_TICKS_MAX = 2 * TICKS_PER_SECOND
};

void prediction_add(Prediction *prediction, Action action) {
    if (prediction->unconfirmed.count == ACTIONS_MAX) {
        Action *oldest = prediction->unconfirmed.items;
        value_release(&oldest->value);
        memmove(oldest, oldest + 1, --prediction->unconfirmed.count * sizeof *oldest);
    }
    FreshetValue borrowed = action.value;
    action.value = freshet_none();
    value_assign(&action.value, borrowed);
    ARRAY_PUSH(prediction->unconfirmed, action);
}

void prediction_confirm(Prediction *prediction, const Echo *echo) {
    size_t kept = 0;
    for (size_t i = 0; i < prediction->unconfirmed.count; i++) {
        Action action = prediction->unconfirmed.items[i];
        if ((int32_t)(action.number - (action.is_input ? echo->input : echo->commands)) > 0) {
            prediction->unconfirmed.items[kept++] = action;
            continue;
        }
        if (action.is_input) value_assign(&prediction->confirmed_input, action.value);
        value_release(&action.value);
    }
    prediction->unconfirmed.count = kept;
    if (!echo->input) value_release(&prediction->confirmed_input);
}

void prediction_forget_ticks(Prediction *prediction) {
    for (size_t i = 0; i < prediction->unconfirmed.count; i++)
        prediction->unconfirmed.items[i].is_due = true;
}

void prediction_reset(Prediction *prediction) {
    for (size_t i = 0; i < prediction->unconfirmed.count; i++)
        value_release(&prediction->unconfirmed.items[i].value);
    value_release(&prediction->confirmed_input);
    free(prediction->unconfirmed.items);
    *prediction = (Prediction){.step = prediction->step, .step_data = prediction->step_data};
}

static Motion after_action(const Motion *motion, const Action *action, const Avatar *avatar,
                           Tick tick) {
    FreshetPoint point = freshet_to_point(action->value);
    double speed = avatar->entity->state.kind->speed;
    if (!action->is_input)
        return motion_then_walk(motion, tick, avatar->bounds, point_within(point, avatar->bounds),
                                speed_from_units(speed));
    Point velocity = velocity_from_units(steer_velocity(point, speed));
    bool lets_go_of_nothing = !velocity.x && !velocity.y && motion->type != MOTION_VELOCITY;
    if (!has_role(avatar->input, FRESHET_ROLE_STEER) || lets_go_of_nothing) return *motion;
    return motion_then_move(motion, tick, avatar->bounds, velocity);
}

static FreshetPose replay_by_roles(const Prediction *prediction, const Avatar *avatar, Moment at) {
    Motion motion = avatar->entity->motion;
    /* What the newest packet does not confirm, the server had not applied by then. */
    Tick tick = avatar->newest_tick + 1;
    for (size_t i = 0; i < prediction->unconfirmed.count; i++) {
        const Action *action = &prediction->unconfirmed.items[i];
        if (!action->is_due && ticks_since(action->tick, tick) > 0) tick = action->tick;
        if (moment_of(tick, at) > at) break;
        motion = after_action(&motion, action, avatar, tick);
    }
    return motion_pose(&motion, at, avatar->bounds);
}

/* Of the way that it moves, whichever way it faces. */
static double heading_radians(Motion motion) {
    motion.has_facing = false;
    return motion_facing_radians(&motion);
}

static FreshetPoint velocity_of(const Motion *motion, FreshetPose pose) {
    if (motion->type == MOTION_VELOCITY) return point_units(motion->vector);
    double radians = heading_radians(*motion);
    return (FreshetPoint){pose.speed * cos(radians), pose.speed * sin(radians)};
}

/* As on the server, a result that is not finite is ignored, and nothing leaves the world. */
static void take_step(const Prediction *prediction, FreshetBody *body, const FreshetValue *input,
                      Point bounds) {
    FreshetBody next = *body;
    prediction->step(&next, input, prediction->step_data);
    if (!isfinite(next.position.x) || !isfinite(next.position.y) || !isfinite(next.velocity.x) ||
        !isfinite(next.velocity.y))
        return;
    FreshetPoint size = point_units(bounds);
    body->position =
        (FreshetPoint){CLAMP(next.position.x, 0, size.x), CLAMP(next.position.y, 0, size.y)};
    body->velocity = next.velocity;
}

static FreshetPose pose_of(FreshetPoint position, FreshetPoint velocity, const Motion *confirmed) {
    FreshetPose pose = {.position = position,
                        .destination = {position.x + velocity.x, position.y + velocity.y},
                        .facing_radians = motion_facing_radians(confirmed),
                        .speed = hypot(velocity.x, velocity.y)};
    /* A game that aims its entities has a facing of its own, which movement must not override. */
    bool faces_aside =
        confirmed->type != MOTION_REST && pose.facing_radians != heading_radians(*confirmed);
    if (pose.speed > 0 && !faces_aside) pose.facing_radians = atan2(velocity.y, velocity.x);
    return pose;
}

static FreshetPose replay_by_steps(const Prediction *prediction, const Avatar *avatar, Moment at) {
    const Motion *motion = &avatar->entity->motion;
    Moment start = fmax(moment_of(avatar->newest_tick, at), ceil(at) - REPLAY_TICKS_MAX);
    FreshetPose confirmed = motion_pose(motion, start, avatar->bounds);
    FreshetBody body = {confirmed.position, velocity_of(motion, confirmed),
                        avatar->entity->state.id};
    Arena arena = {0};
    FreshetValue input = prediction->confirmed_input.type ? prediction->confirmed_input
                                                          : value_zero(avatar->input, &arena);
    FreshetPoint position = body.position;
    size_t next = 0;
    for (int steps = 0; start + steps < at; steps++) {
        /* A game moves its entities after a tick's input, so that tick's position shows it. */
        Tick tick = moment_tick(start) + steps + 1;
        for (; next < prediction->unconfirmed.count; next++) {
            const Action *action = &prediction->unconfirmed.items[next];
            if (!action->is_input) continue;
            if (!action->is_due && ticks_since(action->tick, tick) > 0) break;
            input = action->value;
        }
        take_step(prediction, &body, &input, avatar->bounds);
        double fraction = fmin(at - start - steps, 1);
        position.x += (body.position.x - position.x) * fraction;
        position.y += (body.position.y - position.y) * fraction;
    }
    arena_free(&arena);
    return pose_of(position, body.velocity, motion);
}

FreshetPose prediction_pose(const Prediction *prediction, const Avatar *avatar, Moment at) {
    if (at < moment_of(avatar->newest_tick, at))
        return motion_pose(&avatar->entity->motion, at, avatar->bounds);
    return (prediction->step ? replay_by_steps : replay_by_roles)(prediction, avatar, at);
}

FreshetPose prediction_draw(Prediction *prediction, const Avatar *avatar, Moment at) {
    const Motion *confirmed = &avatar->entity->motion;
    bool teleported = confirmed->teleport && !motion_equal(confirmed, &prediction->drawn_from);
    if (teleported || prediction->entity != avatar->entity->state.id)
        prediction->glide.drawn = false;
    prediction->entity = avatar->entity->state.id;
    prediction->drawn_from = *confirmed;

    /* The last frame once more, with what we know now, shows how wrong it was. */
    if (prediction->glide.drawn)
        glide_absorb(&prediction->glide, prediction->predicted,
                     prediction_pose(prediction, avatar, prediction->glide.drawn_at).position);
    FreshetPose pose = prediction_pose(prediction, avatar, at);
    prediction->predicted = pose.position;
    return glide_draw(&prediction->glide, pose, at);
}
