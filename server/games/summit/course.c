#include "summit.h"

#include <math.h>

#define SPIRAL_RADIUS 13.0

enum {
    CHECKPOINT_EVERY = 6,
    SLIDE_SPEED = 9,
    LIFT_SPEED = 6,
    TRAVEL_TICKS = 110
};

/* Where the next platform goes. */
typedef struct Spiral {
    FreshetWorld world;
    double radians, height;
} Spiral;

static int steps_in(double metres) {
    return (int)lround(metres * METRE);
}

static double between(const Spiral *spiral, double least, double most) {
    return least + (most - least) * freshet_random(spiral->world);
}

static Platform disc(const Spiral *spiral, double from_axis, double radius, PlatformSort sort) {
    return (Platform){.home = {steps_in(from_axis * cos(spiral->radians)),
                               steps_in(from_axis * sin(spiral->radians)),
                               steps_in(spiral->height)},
                      .radius = steps_in(radius),
                      .sort = sort};
}

/* Platforms shrink, and more of them move, as `hardness` goes from 0 to 1. */
static Platform obstacle(Spiral *spiral, double hardness) {
    double radius = between(spiral, 1.9, 2.2) - 0.7 * hardness, lot = between(spiral, 0, 1);
    Platform platform = disc(spiral, SPIRAL_RADIUS + between(spiral, -1, 1), radius, PLAIN);
    if (lot < 0.1) {
        platform.sort = SPRING;
        spiral->height += 2.5;
    } else if (lot < 0.25) {
        platform.velocity.z = LIFT_SPEED;
        platform.ticks = TRAVEL_TICKS;
        spiral->height += 2;
    } else if (lot < 0.5 + 0.4 * hardness) {
        platform = disc(spiral, SPIRAL_RADIUS - 2.2, radius, PLAIN);
        platform.velocity.x = (int)lround(SLIDE_SPEED * cos(spiral->radians));
        platform.velocity.y = (int)lround(SLIDE_SPEED * sin(spiral->radians));
        platform.ticks = (int)between(spiral, TRAVEL_TICKS, 1.4 * TRAVEL_TICKS);
    }
    return platform;
}

Course course_generate(FreshetWorld world) {
    Spiral spiral = {.world = world};
    Course course = {{disc(&spiral, SPIRAL_RADIUS, 4.5, CHECKPOINT)}};
    spiral.radians += 0.17;
    for (int i = 1; i < SUMMIT; i++) {
        double hardness = (double)i / SUMMIT;
        spiral.radians += between(&spiral, 0.42, 0.48 + 0.08 * hardness);
        spiral.height += between(&spiral, 0.5, 1.1);
        course.platforms[i] = i % CHECKPOINT_EVERY ? obstacle(&spiral, hardness)
                                                   : disc(&spiral, SPIRAL_RADIUS, 2.6, CHECKPOINT);
    }
    spiral.height += 2;
    course.platforms[SUMMIT] = disc(&spiral, 0, 4.5, CHECKPOINT);
    return course;
}

static FreshetValue triple(FreshetValue members[3], Steps steps) {
    members[0] = freshet_int(steps.x);
    members[1] = freshet_int(steps.y);
    members[2] = freshet_int(steps.z);
    return freshet_struct(members, 3);
}

void course_send(FreshetPlayer player, const Course *course) {
    FreshetValue items[PLATFORM_COUNT], members[PLATFORM_COUNT][5], axes[PLATFORM_COUNT][2][3];
    for (int i = 0; i < PLATFORM_COUNT; i++) {
        const Platform *platform = &course->platforms[i];
        members[i][0] = triple(axes[i][0], platform->home);
        members[i][1] = triple(axes[i][1], platform->velocity);
        members[i][2] = freshet_int(platform->radius);
        members[i][3] = freshet_int(platform->ticks);
        members[i][4] = freshet_int(platform->sort);
        items[i] = freshet_struct(members[i], 5);
    }
    freshet_send(player, "course", freshet_list(items, PLATFORM_COUNT));
}
