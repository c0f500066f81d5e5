#include "native-client/replica/stepper.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

enum {
    GUESSES_MAX = 4 * TICK_RATE_MAX
};

static FreshetValue *copy_members(Stepper *stepper, FreshetValue *fields) {
    FreshetValue *members = arena_allocate(&stepper->arena, fields->length, sizeof *members);
    for (size_t i = 0; i < fields->length; i++) members[i] = fields->as.items[i];
    fields->as.items = members;
    return members;
}

static void drop_guesses(Stepper *stepper, size_t count) {
    if (!count) return;
    BodyState *guesses = stepper->guesses.items;
    for (size_t i = 0; i < count; i++) value_release(&guesses[i].fields);
    stepper->guesses.count -= count;
    memmove(guesses, guesses + count, stepper->guesses.count * sizeof *guesses);
}

void stepper_start(Stepper *stepper, const FreshetEntityState *avatar, BodyState from,
                   const ExactState *exact) {
    arena_clear(&stepper->arena);
    const FreshetField *fields = avatar->kind->fields;
    FreshetValue *members = copy_members(stepper, &from.fields);
    for (size_t i = 0; exact && fields[i].name; i++)
        if (fields[i].predicted) members[i] = value_from(fields[i].name, exact->fields[i]);
    if (stepper->kind != avatar->kind) drop_guesses(stepper, stepper->guesses.count);
    stepper->kind = avatar->kind;
    stepper->entity = avatar->id;
    stepper->is_exact = exact != NULL;
    stepper->state = from;
    stepper->position_before = from.position;
    stepper->facing_radians = NAN;
}

bool freshet_body_set(FreshetBody *body, const char *name, FreshetValue value) {
    Stepper *stepper = body->stepper;
    const FreshetField *field = stepper && name ? field_named(stepper->kind->fields, name) : NULL;
    if (!field || !field->predicted ||
        !value_conform(field, value, &stepper->arena, &value, &(Failure){0}))
        return false;
    FreshetValue *members = (FreshetValue *)stepper->state.fields.as.items;
    members[field - stepper->kind->fields] =
        value_from(field->name, value_copy(&stepper->arena, value));
    return true;
}

static void note_guess(Stepper *stepper) {
    stepper->has_stepped = true;
    stepper->newest_tick = stepper->state.tick;
    if (!stepper->is_exact || stepper->guesses.count == GUESSES_MAX) return;
    BodyState guess = stepper->state;
    guess.fields = freshet_none();
    value_assign(&guess.fields, stepper->state.fields);
    ARRAY_PUSH(stepper->guesses, guess);
}

/* As on the server, a result that is not finite is ignored, and nothing leaves the world. */
static void take_result(Stepper *stepper, const FreshetBody *body, const Space *space) {
    FreshetPoint position = space_project(space, body->position);
    FreshetPoint velocity = space_project(space, body->velocity);
    if (isfinite(body->facing_radians)) stepper->facing_radians = body->facing_radians;
    if (!vector_is_finite(position) || !vector_is_finite(velocity)) return;
    position = space_clamp(space, position);
    stepper->state.position = stepper->is_exact ? exact_round(position) : position;
    stepper->state.velocity = stepper->is_exact ? exact_round(velocity) : velocity;
    if (body->teleported) stepper->position_before = stepper->state.position;
}

void stepper_step(Stepper *stepper, const FreshetValue *input, const Space *space) {
    BodyState *state = &stepper->state;
    state->tick++;
    stepper->position_before = state->position;
    copy_members(stepper, &state->fields);
    bool is_replay = stepper->has_stepped && ticks_since(stepper->newest_tick, state->tick) >= 0;
    FreshetBody body = {.position = state->position,
                        .velocity = state->velocity,
                        .entity = stepper->entity,
                        .tick = state->tick,
                        .fields = state->fields,
                        .replay = is_replay,
                        .facing_radians = NAN,
                        .stepper = stepper};
    stepper->step(&body, input, stepper->step_data);
    take_result(stepper, &body, space);
    if (!is_replay) note_guess(stepper);
}

static bool was_right(const BodyState *guess, const ExactState *exact) {
    const FreshetField *fields = exact->kind->fields;
    for (size_t i = 0; fields[i].name; i++)
        if (fields[i].predicted && !value_equal(guess->fields.as.items[i], exact->fields[i]))
            return false;
    return vector_length(vector_minus(guess->position, exact->position)) == 0 &&
           vector_length(vector_minus(guess->velocity, exact->velocity)) == 0;
}

void stepper_check(Stepper *stepper, Tick tick, const ExactState *exact) {
    const BodyState *guesses = stepper->guesses.items;
    size_t count = 0;
    while (count < stepper->guesses.count && ticks_since(tick, guesses[count].tick) >= 0) count++;
    if (count && guesses[count - 1].tick == tick && exact->kind == stepper->kind) {
        stepper->checked_ticks += count;
        if (!was_right(&guesses[count - 1], exact)) stepper->wrong_ticks += count;
    }
    drop_guesses(stepper, count);
}

void stepper_forget_ticks(Stepper *stepper) {
    drop_guesses(stepper, stepper->guesses.count);
    stepper->has_stepped = false;
}

void stepper_free(Stepper *stepper) {
    stepper_forget_ticks(stepper);
    free(stepper->guesses.items);
    arena_free(&stepper->arena);
}
