/* How a climber moves. web/summit/step.js is the same, line for line, and tests/vectors/summit.json
 * holds the two together.
 *
 * Lengths are whole steps of the world's resolution, and times are ticks. So nothing is lost on the
 * wire, and a jump follows the one parabola that other clients are told of. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TICK_RATE = 60,
    METRE = 256,
    GRAVITY = 2,
    RUN_SPEED = 30,
    GROUND_GRIP = 6, /* How much the speed can change in a tick. */
    AIR_GRIP = 3,
    JUMPS = 2,
    JUMP_SPEED = 48,
    JUMP_WISH_TICKS = 8, /* A press counts for this long, so one just before a landing is kept. */
    SPRING_SPEED = 80,
    DASH_SPEED = 72,
    DASH_TICKS = 10,
    DASH_CYCLE_TICKS = 70,
    FOOT_RADIUS = 80,
    SPIRE_RADIUS = 900,
    FALL_DEPTH = 1536, /* Below the checkpoint. */
    PAUSE_TICKS = 30,  /* Of a moving platform, at each end. */
    IN_AIR = -1,
    PLATFORM_COUNT = 38,
    SUMMIT = PLATFORM_COUNT - 1
};

typedef struct Steps {
    int x, y, z;
} Steps;

typedef enum PlatformSort {
    PLAIN = 0,
    CHECKPOINT = 1,
    SPRING = 2
} PlatformSort;

/* A disc that holds from above only. It goes at `velocity` for `ticks`, and back again. */
typedef struct Platform {
    Steps home, velocity;
    int radius, ticks, sort;
} Platform;

typedef struct Course {
    Platform platforms[PLATFORM_COUNT];
} Course;

typedef struct Controls {
    double x, y;
    bool jump, dash;
} Controls;

/* All that the step reads and writes: the motion, and the predicted fields. */
typedef struct Climber {
    Steps position, velocity;
    int ground, checkpoint; /* Indexes of platforms. */
    int jumps_left;
    int jump_wish; /* These three count down. */
    int dash, stun;
    bool jump_held;
} Climber;

/* A platform's place follows from the tick alone, so it costs no bandwidth and is never late. */
Steps platform_at(const Platform *platform, uint32_t tick);

static inline bool climber_is_dashing(const Climber *climber) {
    return climber->dash > DASH_CYCLE_TICKS - DASH_TICKS;
}

/* Brings the climber from the tick before to `tick`. True if it fell, and is at its checkpoint. */
bool climber_step(Climber *climber, Controls controls, const Course *course, uint32_t tick);
