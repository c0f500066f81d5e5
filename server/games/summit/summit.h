/* summit: a race up moving platforms, in three dimensions. docs/summit.md is the tour. Each section
 * here names the file that it belongs to. */
#pragma once

#include "step.h"

#include <freshet/game.h>

/* Times are ticks, and lengths are metres. web/summit/rules.js repeats what the page needs. */
enum {
    WORLD_SIDE = 64,
    CLIMBERS_MAX = 64,
    CLIMBER_NAME_BYTES_MAX = 128,
    WINS_MAX = 9999,
    COUNTDOWN_TICKS = 180,
    RESULT_TICKS = 420,
    THROW_RANGE = 16,
    THROW_CYCLE_TICKS = 90,
    FLIGHT_TICKS = 36,
    PARRY_TICKS = 24, /* From the start of a dash. */
    STUN_TICKS = 32,
    SHIELD_TICKS = 300
};

#define CHEST_HEIGHT 0.6
#define AIM_RADIUS 0.6

/* summit.c */
extern const FreshetGame summit_game;
extern int64_t summit_match_size;

/* race.c. Rounds, each on a new course. The first on the summit wins. A Race is a world's data. */
typedef struct Race {
    Course course;
    FreshetEntity board; /* Hidden, and holds what the page says about the round. */
} Race;

void race_ask_for_seat(FreshetPlayer player);
void race_open(FreshetWorld world, const FreshetMatch *match);
void race_enter(FreshetPlayer player);
void race_send_course(FreshetPlayer player);
void race_tick(FreshetWorld world);

/* course.c. A spiral of platforms around the spire, which every climber can manage. */
Course course_generate(FreshetWorld world);
void course_send(FreshetPlayer player, const Course *course);

/* climber.c. The step's state, which Freshet keeps as an avatar's motion and predicted fields. */
typedef struct Cooldowns {
    uint64_t throws_at, shielded_until; /* Only the server needs these. */
} Cooldowns;

Climber climber_read(FreshetEntity avatar);

/* Runs the step with this tick's input, and returns the new state. */
Climber climber_tick(FreshetEntity avatar, const Course *course);

/* Stands it on the first platform, where it cannot move for `wait_ticks`. */
void climber_line_up(FreshetEntity avatar, const Course *course, int wait_ticks);

/* Along the ground. False if a shield or a dash kept it on its feet. */
bool climber_knock(FreshetEntity avatar, double radians);

/* ball.c. A throw is judged by what the thrower saw. */
typedef struct Ball {
    uint64_t lands_at;
} Ball;

/* The command. It takes the point that the thrower aimed at, and the rival who was there. */
void ball_throw(FreshetPlayer player, FreshetValue args);
void ball_tick(FreshetEntity ball);
