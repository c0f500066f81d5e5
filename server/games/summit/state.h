/* The step's state as Freshet carries it, for the server and for C clients alike. */
#pragma once

#include "step.h"

#include <freshet/value.h>
#include <math.h>

#define SPEED_SCALE ((double)METRE / TICK_RATE)

/* The predicted fields that are integers. Each has the name of its member of Climber. */
#define CLIMBER_COUNTS(DO) DO(ground) DO(checkpoint) DO(jumps_left) DO(jump_wish) DO(dash) DO(stun)

/* `scale` is METRE for a position, and SPEED_SCALE for a velocity. */
static inline Steps steps_of(FreshetPoint point, double scale) {
    return (Steps){(int)lround(point.x * scale), (int)lround(point.y * scale),
                   (int)lround(point.z * scale)};
}

static inline FreshetPoint point_of(Steps steps, double scale) {
    return (FreshetPoint){steps.x / scale, steps.y / scale, steps.z / scale};
}

static inline Controls controls_of(FreshetValue input) {
    FreshetPoint push = freshet_to_point(input);
    return (Controls){push.x, push.y, freshet_member(input, "jump").as.boolean,
                      freshet_member(input, "dash").as.boolean};
}

static inline int int_member(FreshetValue value, const char *name) {
    return (int)freshet_member(value, name).as.integer;
}

static inline Steps steps_member(FreshetValue value, const char *name) {
    return steps_of(freshet_to_point(freshet_member(value, name)), 1);
}

static inline Climber climber_of(Steps position, Steps velocity, FreshetValue fields) {
    Climber climber = {position, velocity,
                       .jump_held = freshet_member(fields, "jump_held").as.boolean};
#define READ_MEMBER(name) climber.name = int_member(fields, #name);
    CLIMBER_COUNTS(READ_MEMBER)
    return climber;
}

/* From the event `course`. */
static inline Course course_of(FreshetValue list) {
    Course course = {0};
    for (size_t i = 0; i < list.length && i < PLATFORM_COUNT; i++) {
        FreshetValue item = list.as.items[i];
        course.platforms[i] = (Platform){steps_member(item, "home"), steps_member(item, "velocity"),
                                         int_member(item, "radius"), int_member(item, "ticks"),
                                         int_member(item, "sort")};
    }
    return course;
}
