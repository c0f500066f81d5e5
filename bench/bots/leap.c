#include "bench/bots/leap.h"

#include <math.h>

enum {
    BRAKING_TICKS = 7,
    TRIAL_TICKS_MAX = 300,
    TAKE_OFF_DISTANCE = 4 * METRE
};

static double distance_on_ground(Steps a, Steps b) {
    return hypot(a.x - b.x, a.y - b.y);
}

Controls leap_run_up(const Climber *climber, Leap spot, const Course *course, uint32_t tick) {
    const Platform *platform = &course->platforms[spot.target];
    Steps top = platform_at(platform, tick + BRAKING_TICKS), at = climber->position;
    double x = top.x + spot.x * platform->radius - (at.x + BRAKING_TICKS * climber->velocity.x);
    double y = top.y + spot.y * platform->radius - (at.y + BRAKING_TICKS * climber->velocity.y);
    double length = hypot(x, y);
    return length < METRE / 2.0 ? (Controls){0} : (Controls){.x = x / length, .y = y / length};
}

Controls leap_controls(const Climber *climber, Leap *leap, const Course *course, uint32_t tick) {
    const Platform *target = &course->platforms[leap->target];
    Steps top = platform_at(target, tick), at = climber->position;
    double gap = distance_on_ground(at, top) - target->radius;
    if (target->sort == SPRING && climber->velocity.z > JUMP_SPEED && gap < METRE) leap->target++;

    Controls controls = leap_run_up(climber, *leap, course, tick);
    if (climber->ground != IN_AIR) {
        const Platform *ground = &course->platforms[climber->ground];
        Steps next = {at.x + 3 * climber->velocity.x, at.y + 3 * climber->velocity.y, at.z};
        controls.jump = gap < TAKE_OFF_DISTANCE - target->radius ||
                        distance_on_ground(next, platform_at(ground, tick)) > ground->radius;
    } else if (climber->velocity.z < 0 && at.z < top.z + METRE && (gap > 0 || at.z < top.z)) {
        controls.jump = climber->jumps_left;
        controls.dash = !climber->jumps_left && gap > 0 && at.z > top.z;
    }
    controls.jump &= !climber->jump_held;
    return controls;
}

bool leap_succeeds(Climber climber, Leap leap, const Course *course, uint32_t tick) {
    bool has_left = false;
    for (uint32_t end = tick + TRIAL_TICKS_MAX; tick != end; tick++) {
        if (climber_step(&climber, leap_controls(&climber, &leap, course, tick), course, tick + 1))
            return false;
        if (has_left && climber.ground != IN_AIR) return climber.ground >= leap.target;
        has_left |= climber.ground == IN_AIR;
    }
    return false;
}
