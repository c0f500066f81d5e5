/* Runs the game's own step on the avatar, a tick at a time, and keeps count of how often the server
 * came to another result. Set `step` and `step_data`, and zero the rest. */
#pragma once

#include "native-client/replica/server_clock.h"
#include "protocol/sync/step_report.h"
#include "support/memory.h"

#include <freshet/client.h>

typedef struct BodyState {
    Tick tick;
    FreshetPoint position, velocity;
    FreshetValue fields;
} BodyState;

typedef struct FreshetStepper {
    FreshetPredict *step;
    void *step_data;

    const FreshetKind *kind;
    uint64_t entity;
    bool is_exact; /* It started from a step report, and rounds as the server does. */
    BodyState state;
    FreshetPoint position_before; /* Where the way to `state` starts. */
    double facing_radians;        /* NaN until a step sets it. */
    Arena arena;

    bool has_stepped;
    Tick newest_tick;         /* That was ever stepped. */
    ARRAY(BodyState) guesses; /* The first result for each tick that is not checked yet. */
    uint64_t checked_ticks, wrong_ticks;
} Stepper;

/* `from.fields` are borrowed until the next start. `exact` may be NULL, or else overrides them. */
void stepper_start(Stepper *stepper, const FreshetEntityState *avatar, BodyState from,
                   const ExactState *exact);
void stepper_step(Stepper *stepper, const FreshetValue *input, const Space *space);

/* The server's verdict on `tick` also stands for the ticks since the last. */
void stepper_check(Stepper *stepper, Tick tick, const ExactState *exact);

/* For a world whose ticks may be any. */
void stepper_forget_ticks(Stepper *stepper);
void stepper_free(Stepper *stepper);
