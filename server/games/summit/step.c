#include "step.h"

#include <math.h>

static int clamp(int value, int least, int most) {
    return value < least ? least : value > most ? most : value;
}

static bool is_within(int x, int y, int radius) {
    return x * x + y * y <= radius * radius;
}

Steps platform_at(const Platform *platform, uint32_t tick) {
    int half = platform->ticks + PAUSE_TICKS, phase = (int)(tick % (uint32_t)(2 * half));
    int gone = clamp(phase < half ? phase : half + platform->ticks - phase, 0, platform->ticks);
    Steps home = platform->home, velocity = platform->velocity;
    return (Steps){home.x + gone * velocity.x, home.y + gone * velocity.y,
                   home.z + gone * velocity.z};
}

static Steps ground_velocity(const Climber *climber, const Course *course, uint32_t tick) {
    if (climber->ground == IN_AIR) return (Steps){0};
    const Platform *ground = &course->platforms[climber->ground];
    Steps before = platform_at(ground, tick - 1), now = platform_at(ground, tick);
    return (Steps){now.x - before.x, now.y - before.y, now.z - before.z};
}

static void steer(Climber *climber, Controls controls, Steps ground) {
    Steps *velocity = &climber->velocity;
    double push = sqrt(controls.x * controls.x + controls.y * controls.y);
    if (climber->ground != IN_AIR) velocity->z = ground.z;
    if (climber->stun && climber->ground == IN_AIR) return;
    if (controls.dash && push > 0 && !climber->dash && !climber->stun) {
        climber->dash = DASH_CYCLE_TICKS;
        *velocity = (Steps){(int)(controls.x * DASH_SPEED / push),
                            (int)(controls.y * DASH_SPEED / push), 0};
    }
    if (climber_is_dashing(climber)) return;
    double speed = climber->stun ? 0 : RUN_SPEED / fmax(push, 1);
    int grip = climber->ground == IN_AIR ? AIR_GRIP : GROUND_GRIP;
    velocity->x += clamp(ground.x + (int)(controls.x * speed) - velocity->x, -grip, grip);
    velocity->y += clamp(ground.y + (int)(controls.y * speed) - velocity->y, -grip, grip);
}

static void jump(Climber *climber, Controls controls) {
    if (controls.jump && !climber->jump_held) climber->jump_wish = JUMP_WISH_TICKS;
    climber->jump_held = controls.jump;
    if (!climber->jump_wish || !climber->jumps_left || climber->stun) return;
    climber->jump_wish = 0;
    climber->jumps_left--;
    climber->ground = IN_AIR;
    if (climber->velocity.z < JUMP_SPEED) climber->velocity.z = JUMP_SPEED;
}

static void move(Climber *climber, const Course *course) {
    Steps *at = &climber->position, *velocity = &climber->velocity;
    if (at->z < course->platforms[SUMMIT].home.z &&
        is_within(at->x + velocity->x, at->y + velocity->y, SPIRE_RADIUS))
        velocity->x = velocity->y = 0;
    if (climber->ground == IN_AIR && !climber_is_dashing(climber)) velocity->z -= GRAVITY;
    *at = (Steps){at->x + velocity->x, at->y + velocity->y, at->z + velocity->z};
}

static void land(Climber *climber, int z_before, const Course *course, uint32_t tick) {
    Steps *at = &climber->position;
    climber->ground = IN_AIR;
    for (int i = 0; i < PLATFORM_COUNT; i++) {
        const Platform *platform = &course->platforms[i];
        Steps top = platform_at(platform, tick);
        if (!is_within(at->x - top.x, at->y - top.y, platform->radius + FOOT_RADIUS)) continue;
        int top_before = platform_at(platform, tick - 1).z;
        if (z_before < top_before || at->z > top.z) continue;
        bool springs = platform->sort == SPRING;
        at->z = top.z;
        climber->velocity.z = springs ? SPRING_SPEED : top.z - top_before;
        climber->ground = springs ? IN_AIR : i;
        climber->jumps_left = springs ? JUMPS - 1 : JUMPS;
        if (platform->sort == CHECKPOINT) climber->checkpoint = i;
    }
}

bool climber_step(Climber *climber, Controls controls, const Course *course, uint32_t tick) {
    if (climber->jump_wish) climber->jump_wish--;
    if (climber->dash) climber->dash--;
    if (climber->stun) climber->stun--;
    int z_before = climber->position.z;
    steer(climber, controls, ground_velocity(climber, course, tick));
    jump(climber, controls);
    move(climber, course);
    land(climber, z_before, course, tick);

    Steps checkpoint = course->platforms[climber->checkpoint].home;
    if (climber->position.z > checkpoint.z - FALL_DEPTH) return false;
    climber->position = checkpoint;
    climber->velocity = (Steps){0};
    return true;
}
