#include "native-client/replica/prediction.h"

#include "protocol/sync/input.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

enum {
    ACTIONS_MAX = 512,
    REPLAY_SECONDS_MAX = 2
};

void prediction_add(Prediction *prediction, Action action) {
    if (action.is_due || ticks_since(action.tick, prediction->stepper.state.tick) <= 0)
        prediction->replay.is_valid = false;
    if (prediction->unconfirmed.count == ACTIONS_MAX) {
        prediction->replay.is_valid = false;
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
        if ((int32_t)(action.number - (action.is_input ? echo_last_input(echo) : echo->commands)) >
            0) {
            prediction->unconfirmed.items[kept++] = action;
            continue;
        }
        if (action.is_input) value_assign(&prediction->confirmed_input, action.value);
        value_release(&action.value);
    }
    prediction->unconfirmed.count = kept;
    if (!echo->input) value_release(&prediction->confirmed_input);
    prediction->replay.is_valid = false;
}

void prediction_on_packet(Prediction *prediction, Tick tick, const ExactState *exact) {
    prediction->replay.is_valid = false;
    if (!exact) return;
    stepper_check(&prediction->stepper, tick, exact);
    size_t count = exact->kind ? field_count(exact->kind->fields) : 0;
    value_assign(&prediction->exact_fields, freshet_list(exact->fields, count));
    prediction->exact = *exact;
    prediction->exact.fields = (FreshetValue *)prediction->exact_fields.as.items;
    prediction->exact_tick = tick;
}

Tick prediction_next_tick(const Prediction *prediction, Moment present) {
    const Stepper *stepper = &prediction->stepper;
    Tick next = moment_tick(present) + 1;
    return next + (stepper->has_stepped && ticks_since(stepper->newest_tick, next) >= 0);
}

void prediction_forget_ticks(Prediction *prediction) {
    for (size_t i = 0; i < prediction->unconfirmed.count; i++)
        prediction->unconfirmed.items[i].is_due = true;
    prediction->replay.is_valid = false;
    prediction->exact.kind = NULL;
    stepper_forget_ticks(&prediction->stepper);
}

void prediction_reset(Prediction *prediction) {
    for (size_t i = 0; i < prediction->unconfirmed.count; i++)
        value_release(&prediction->unconfirmed.items[i].value);
    value_release(&prediction->confirmed_input);
    free(prediction->unconfirmed.items);
    value_release(&prediction->exact_fields);
    Stepper *old = &prediction->stepper;
    stepper_free(old);
    *prediction =
        (Prediction){.stepper = {old->step, old->step_data, .checked_ticks = old->checked_ticks,
                                 .wrong_ticks = old->wrong_ticks}};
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

static FreshetPose pose_of(const Stepper *stepper, double fraction, const Motion *confirmed) {
    FreshetPoint position =
        vector_between(stepper->position_before, stepper->state.position, fraction);
    FreshetPoint velocity = stepper->state.velocity;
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
    bool is_turned = !isnan(stepper->facing_radians);
    if (!is_turned && (faces_aside || (velocity.x == 0 && velocity.y == 0))) return pose;
    pose.facing_radians = is_turned ? stepper->facing_radians : atan2(velocity.y, velocity.x);
    pose.rotation = rotation_from_facing(pose.facing_radians);
    return pose;
}

static bool is_exact(const Prediction *prediction, const Avatar *avatar) {
    return prediction->exact.kind == avatar->entity->state.kind;
}

static void start_replay(Prediction *prediction, const Avatar *avatar, Moment start) {
    const Replicated *entity = avatar->entity;
    const ExactState *exact = is_exact(prediction, avatar) ? &prediction->exact : NULL;
    FreshetPose confirmed = motion_pose(&entity->motion, start, avatar->space);
    stepper_start(&prediction->stepper, &entity->state,
                  (BodyState){moment_tick(start), exact ? exact->position : confirmed.position,
                              exact ? exact->velocity : confirmed.velocity, entity->state.fields},
                  exact);
    FreshetValue input = prediction->confirmed_input;
    if (!input.type) input = value_zero(avatar->input, &prediction->stepper.arena);
    prediction->replay = (Replay){.is_valid = true, .start = start, .end = start, .input = input};
}

/* As the server does, it stops at a press or a release that the next change would hide. */
static void take_input(Prediction *prediction, Tick tick) {
    Replay *replay = &prediction->replay;
    FreshetValue before = replay->input;
    for (; replay->next_action < prediction->unconfirmed.count; replay->next_action++) {
        const Action *action = &prediction->unconfirmed.items[replay->next_action];
        if (!action->is_input) continue;
        if ((!action->is_due && ticks_since(action->tick, tick) > 0) ||
            input_has_blip(before, replay->input, action->value))
            return;
        replay->input = action->value;
    }
}

static FreshetPose replay_by_steps(Prediction *prediction, const Avatar *avatar, Moment at) {
    Replay *replay = &prediction->replay;
    double ticks_max = REPLAY_SECONDS_MAX * avatar->space->tick_rate;
    Moment start = fmax(moment_of(avatar->newest_tick, at), ceil(at) - ticks_max);
    /* An exact state cannot be moved on by a guess, so in an outage the avatar comes to a halt. */
    if (is_exact(prediction, avatar)) {
        start = moment_of(prediction->exact_tick, at);
        at = CLAMP(at, start, start + ticks_max);
    }
    if (!replay->is_valid || replay->start != start || at <= replay->end - 1 ||
        prediction->stepper.entity != avatar->entity->state.id)
        start_replay(prediction, avatar, start);
    /* A game moves its entities after a tick's input, so that tick's position shows it. */
    while (replay->end < at) {
        replay->end += 1;
        take_input(prediction, moment_tick(replay->end));
        stepper_step(&prediction->stepper, &replay->input, avatar->space);
    }
    return pose_of(&prediction->stepper, at - (replay->end - 1), &avatar->entity->motion);
}

FreshetPose prediction_pose(Prediction *prediction, const Avatar *avatar, Moment at) {
    bool is_stepped = prediction->stepper.step != NULL;
    if (at < moment_of(avatar->newest_tick, at) && !(is_stepped && is_exact(prediction, avatar)))
        return motion_pose(&avatar->entity->motion, at, avatar->space);
    return is_stepped ? replay_by_steps(prediction, avatar, at)
                      : replay_by_roles(prediction, avatar, at);
}

FreshetValue prediction_fields(const Prediction *prediction, const Avatar *avatar) {
    return prediction->replay.is_valid ? prediction->stepper.state.fields
                                       : avatar->entity->state.fields;
}

FreshetPose prediction_draw(Prediction *prediction, const Avatar *avatar, Moment at) {
    const Motion *confirmed = &avatar->entity->motion;
    bool teleported = confirmed->teleport && !motion_equal(confirmed, &prediction->drawn_from);
    if (teleported || prediction->entity != avatar->entity->state.id)
        prediction->glide.drawn = false;
    prediction->entity = avatar->entity->state.id;
    prediction->drawn_from = *confirmed;
    /* Packets may be seconds apart, and what the step reads of its program can change meanwhile. */
    if (!is_exact(prediction, avatar)) prediction->replay.is_valid = false;

    /* The last frame once more, with what we know now, shows how wrong it was. */
    if (prediction->glide.drawn)
        glide_absorb(&prediction->glide, prediction->predicted,
                     prediction_pose(prediction, avatar, prediction->glide.drawn_at).position);
    FreshetPose pose = prediction_pose(prediction, avatar, at);
    prediction->predicted = pose.position;
    return glide_draw(&prediction->glide, pose, at, avatar->space);
}
