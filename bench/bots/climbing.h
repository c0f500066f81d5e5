/* A bot that plays summit as a person does: through the public client, a frame at a time. It
 * predicts its climber with the game's step, and aims at what it draws. */
#pragma once

#include "bench/bots/bot.h"
#include "bench/bots/leap.h"

#define CLIMBING_FRAME (SECONDS(1) / TICK_RATE)

typedef struct ClimbingBot {
    Bot *bot;                /* Logs in, and holds the client. */
    double dawdling_seconds; /* It may stay this much longer on each platform. */
    bool is_eager;           /* It throws as often as it may. */
    bool never_wins;         /* It stays off the summit, so the round goes on. */
    bool keeps_off;          /* It presses and throws no more. */

    bool has_course, has_climber;
    Course course;
    Climber climber; /* As predicted for `tick`. */
    uint32_t tick;

    bool leaps;
    Leap leap; /* Or else the spot that it strolls to. */
    Micros frame_at, stroll_at, leap_at, throw_at;
    Controls held;

    uint32_t presses;  /* Of the jump button, each for one frame. */
    uint64_t aimed_at; /* Whom it threw at in the last update, or 0. */
} ClimbingBot;

/* For its client. `player` must not move afterwards. */
FreshetClientOptions climbing_bot_options(ClimbingBot *player);

/* Polls the client, and plays a frame if `frame_at` has come. True if it did. */
bool climbing_bot_update(ClimbingBot *player, Micros now);
