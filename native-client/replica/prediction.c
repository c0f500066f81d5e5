#include "native-client/replica/prediction.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

enum {
    ACTIONS_MAX = 512,
    REPLAY_SECONDS_MAX = 2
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
        return motion_then_walk(motion, tick, avatar->space, point_within(point, avatar->space),
                                speed_from_units(speed, avatar->space));
    Point velocity = steer_velocity(point, speed, avatar->space);
    bool lets_go_of_nothing = point_is_zero(velocity) && motion->type != MOTION_VELOCITY;
    if (!has_role(avatar->input, FRESHET_ROLE_STEER) || lets_go_of_nothing) return *motion;
    return motion_then_move(motion, tick, avatar->space, velocity, (Point){0});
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
    return motion_pose(&motion, at, avatar->space);
}

/* As on the server, a result that is not finite is ignored, and nothing leaves the world. */
static void take_step(const Prediction *prediction, FreshetBody *body, const FreshetValue *input,
                      const Space *space) {
    FreshetBody next = *body;
    prediction->step(&next, input, prediction->step_data);
    next.position = space_project(space, next.position);
    next.velocity = space_project(space, next.velocity);
    if (!vector_is_finite(next.position) || !vector_is_finite(next.velocity)) return;
    body->position = space_clamp(space, next.position);
    body->velocity = next.velocity;
}

static FreshetPose pose_of(FreshetPoint position, FreshetPoint velocity, const Motion *confirmed) {
    FreshetPose pose = {.position = position,
                        .destination = vector_plus(position, velocity),
                        .facing_radians = motion_facing_radians(confirmed),
                        .speed = vector_length(velocity),
                        .velocity = velocity,
                        .rotation = motion_rotation(confirmed)};
    /* A game that aims its entities has a facing of its own, which movement must not override. */
    bool faces_aside =
        confirmed->rotation || (confirmed->type != MOTION_REST &&
                                pose.facing_radians != motion_heading_radians(confirmed));
    if (faces_aside || (velocity.x == 0 && velocity.y == 0)) return pose;
    pose.facing_radians = atan2(velocity.y, velocity.x);
    pose.rotation = rotation_from_facing(pose.facing_radians);
    return pose;
}

static FreshetPose replay_by_steps(const Prediction *prediction, const Avatar *avatar, Moment at) {
    const Motion *motion = &avatar->entity->motion;
    Moment start = fmax(moment_of(avatar->newest_tick, at),
                        ceil(at) - REPLAY_SECONDS_MAX * avatar->space->tick_rate);
    FreshetPose confirmed = motion_pose(motion, start, avatar->space);
    FreshetBody body = {confirmed.position, confirmed.velocity, avatar->entity->state.id};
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
        take_step(prediction, &body, &input, avatar->space);
        position = vector_between(position, body.position, fmin(at - start - steps, 1));
    }
    arena_free(&arena);
    return pose_of(position, body.velocity, motion);
}

FreshetPose prediction_pose(const Prediction *prediction, const Avatar *avatar, Moment at) {
    if (at < moment_of(avatar->newest_tick, at))
        return motion_pose(&avatar->entity->motion, at, avatar->space);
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
    return glide_draw(&prediction->glide, pose, at, avatar->space);
}
