/* The player's own entity is drawn in the present: what the server confirmed, with everything that
 * the player has done since replayed on top. Zero is ready to use.
 * tests/vectors/prediction.json holds this and the JavaScript library to the same poses. */
#pragma once

#include "native-client/replica/replica.h"
#include "native-client/replica/stepper.h"
#include "protocol/sync/packet.h"

/* A walk command or a change of input. */
typedef struct Action {
    bool is_input;
    uint32_t number; /* Among commands, or among inputs. */
    Tick tick;       /* When we expect the server to apply it. */
    bool is_due;     /* In place of `tick`, when that is by another clock. */
    FreshetValue value;
} Action;

/* How far the stepper has got from what the server confirmed. */
typedef struct Replay {
    bool is_valid; /* Nothing that it went by has changed since. */
    Moment start, end;
    size_t next_action;
    FreshetValue input;
} Replay;

typedef struct Prediction {
    Stepper stepper; /* Without a step, prediction goes by the walk and steer roles. */
    Replay replay;
    ARRAY(Action) unconfirmed;
    FreshetValue confirmed_input;

    /* From the newest step report. Without one, the replay starts from the avatar's segment. */
    ExactState exact;
    FreshetValue exact_fields; /* Owns those of `exact`. */
    Tick exact_tick;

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

/* Call it for each packet. `exact` is NULL unless the packet has a step report. */
void prediction_on_packet(Prediction *prediction, Tick tick, const ExactState *exact);

/* The first tick of which nothing has been drawn. */
Tick prediction_next_tick(const Prediction *prediction, Moment present);

/* Ticks may start afresh with a world, so whatever is still in flight counts as due. */
void prediction_forget_ticks(Prediction *prediction);

FreshetPose prediction_pose(Prediction *prediction, const Avatar *avatar, Moment at);

/* The same, with corrections hidden. */
FreshetPose prediction_draw(Prediction *prediction, const Avatar *avatar, Moment at);

/* As of the last pose. They last until the next call here. */
FreshetValue prediction_fields(const Prediction *prediction, const Avatar *avatar);

/* Forgets everything but the step function and its counts, and frees all memory. */
void prediction_reset(Prediction *prediction);
