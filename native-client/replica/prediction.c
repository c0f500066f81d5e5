#include "native-client/replica/prediction.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

enum {
    ACTIONS_MAX = 256,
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
        if (ticks_since(action->tick, tick) > 0) tick = action->tick;
        if (moment_of(action->tick, at) > at) break;
        motion = after_action(&motion, action, avatar, tick);
    }
    return motion_pose(&motion, at, avatar->bounds);
}

static const FreshetValue *input_at(const Prediction *prediction, Tick tick,
                                    const FreshetValue *released) {
    const FreshetValue *input =
        prediction->confirmed_input.type ? &prediction->confirmed_input : released;
    for (size_t i = 0; i < prediction->unconfirmed.count; i++) {
        const Action *action = &prediction->unconfirmed.items[i];
        if (action->is_input && ticks_since(tick, action->tick) >= 0) input = &action->value;
    }
    return input;
}

static FreshetPose replay_by_steps(const Prediction *prediction, const Avatar *avatar, Moment at) {
    const Motion *motion = &avatar->entity->motion;
    int32_t ticks = CLAMP(ticks_since(moment_tick(at), avatar->newest_tick), 0, REPLAY_TICKS_MAX);
    Tick start = moment_tick(at) - ticks;
    FreshetBody body = {.position = point_units(motion_position(motion, start, avatar->bounds)),
                        .entity = avatar->entity->state.id};
    if (motion->type == MOTION_VELOCITY) body.velocity = point_units(motion->vector);

    Arena arena = {0};
    FreshetValue released = value_zero(avatar->input, &arena);
    FreshetPoint before = body.position;
    for (int32_t step = 1; step <= ticks + 1; step++) {
        before = body.position;
        prediction->step(&body, input_at(prediction, start + step, &released),
                         prediction->step_data);
    }
    arena_free(&arena);

    double fraction = moment_fraction(at);
    FreshetPoint position = {before.x + (body.position.x - before.x) * fraction,
                             before.y + (body.position.y - before.y) * fraction};
    return (FreshetPose){
        .position = position,
        .destination = {position.x + body.velocity.x, position.y + body.velocity.y},
        .facing_radians = motion_facing_radians(motion),
        .speed = hypot(body.velocity.x, body.velocity.y)};
}

static FreshetPose replay(const Prediction *prediction, const Avatar *avatar, Moment at) {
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
                     replay(prediction, avatar, prediction->glide.drawn_at).position);
    FreshetPose pose = replay(prediction, avatar, at);
    prediction->predicted = pose.position;
    return glide_draw(&prediction->glide, pose, at);
}
