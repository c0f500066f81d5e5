/* The player's own entity is drawn in the present: what the server confirmed, with everything that
 * the player has done since replayed on top. Zero is ready to use.
 * tests/vectors/prediction.json holds this and the JavaScript library to the same poses. */
#pragma once

#include "native-client/replica/replica.h"
#include "protocol/sync/packet.h"

/* A walk command or a change of input. */
typedef struct Action {
    bool is_input;
    uint32_t number; /* Among commands, or among inputs. */
    Tick tick;       /* When we expect the server to apply it. */
    bool is_due;     /* In place of `tick`, when that is by another clock. */
    FreshetValue value;
} Action;

typedef struct Prediction {
    FreshetPredict *step; /* NULL goes by the walk and steer roles. */
    void *step_data;
    ARRAY(Action) unconfirmed;
    FreshetValue confirmed_input;
    uint64_t entity;
    Motion drawn_from;      /* The confirmed motion behind the last frame. */
    FreshetPoint predicted; /* For the last frame, before the glide. */
    Glide glide;
} Prediction;

typedef struct Avatar {
    const Replicated *entity;
    const FreshetField *input;
    Tick newest_tick; /* Of the newest packet. */
    const Space *space;
} Avatar;

void prediction_add(Prediction *prediction, Action action);
void prediction_confirm(Prediction *prediction, const Echo *echo);

/* Ticks may start afresh with a world, so whatever is still in flight counts as due. */
void prediction_forget_ticks(Prediction *prediction);

FreshetPose prediction_pose(const Prediction *prediction, const Avatar *avatar, Moment at);

/* The same, with corrections hidden. */
FreshetPose prediction_draw(Prediction *prediction, const Avatar *avatar, Moment at);

/* Forgets everything but the step function, and frees all memory. */
void prediction_reset(Prediction *prediction);
