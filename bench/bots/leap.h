/* How a bot gets from one of summit's platforms to the next. */
#pragma once

#include "server/games/summit/step.h"

/* A leap to the platform `target`. */
typedef struct Leap {
    int target;
    double x, y; /* Where on it, in shares of its radius. */
} Leap;

/* Runs to that spot of the platform, and does not jump. */
Controls leap_run_up(const Climber *climber, Leap spot, const Course *course, uint32_t tick);

/* The controls for the next tick. A spring moves the leap on to the platform after it. */
Controls leap_controls(const Climber *climber, Leap *leap, const Course *course, uint32_t tick);

/* Tries it out with the game's own step. */
bool leap_succeeds(Climber climber, Leap leap, const Course *course, uint32_t tick);
