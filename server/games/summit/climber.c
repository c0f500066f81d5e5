#include "summit.h"

#include "state.h"

enum {
    KNOCK_SPEED = 36,
    KNOCK_LIFT = 34,
    START_SPREAD = 3 * METRE
};

#define LEAN_RADIANS 1.2
#define QUARTER_TURN 1.5708

Climber climber_read(FreshetEntity avatar) {
    Climber climber = {.position = steps_of(freshet_position(avatar), METRE),
                       .velocity = steps_of(freshet_velocity(avatar), SPEED_SCALE),
                       .jump_held = freshet_get(avatar, "jump_held").as.boolean};
#define READ(name) climber.name = (int)freshet_get(avatar, #name).as.integer;
    CLIMBER_COUNTS(READ)
    return climber;
}

static void climber_write(FreshetEntity avatar, const Climber *climber, bool teleports) {
    FreshetPoint position = point_of(climber->position, METRE);
    if (teleports) freshet_teleport(avatar, position);
    freshet_place(avatar, position, point_of(climber->velocity, SPEED_SCALE));
    freshet_set(avatar, "jump_held", freshet_bool(climber->jump_held));
#define WRITE(name) freshet_set(avatar, #name, freshet_int(climber->name));
    CLIMBER_COUNTS(WRITE)
    if (climber->ground != IN_AIR) freshet_set(avatar, "stage", freshet_int(climber->ground));
}

Climber climber_tick(FreshetEntity avatar, const Course *course) {
    uint64_t tick = freshet_tick(avatar.server);
    Controls controls = controls_of(freshet_input(freshet_owner(avatar)));
    Climber climber = climber_read(avatar);
    bool was_stunned = climber.stun;
    bool fell = climber_step(&climber, controls, course, (uint32_t)tick);
    climber_write(avatar, &climber, fell);

    if (!climber.stun && (controls.x != 0 || controls.y != 0))
        freshet_face(avatar, atan2(controls.y, controls.x));
    else if (!climber.stun && was_stunned)
        freshet_face(avatar, freshet_facing(avatar));
    const Cooldowns *cooldowns = freshet_entity_data(avatar);
    freshet_set(avatar, "shielded", freshet_bool(tick < cooldowns->shielded_until));
    return climber;
}

void climber_line_up(FreshetEntity avatar, const Course *course, int wait_ticks) {
    FreshetWorld world = freshet_entity_world(avatar);
    Climber climber = {.position = course->platforms[0].home, .stun = wait_ticks};
    climber.position.x += (int)((2 * freshet_random(world) - 1) * START_SPREAD);
    climber.position.y += (int)((2 * freshet_random(world) - 1) * START_SPREAD);
    climber_write(avatar, &climber, true);
    freshet_face(avatar, QUARTER_TURN); /* The course starts along y. */
    Cooldowns *cooldowns = freshet_entity_data(avatar);
    cooldowns->shielded_until = freshet_tick(avatar.server) + wait_ticks + SHIELD_TICKS;
}

bool climber_knock(FreshetEntity avatar, double radians) {
    Cooldowns *cooldowns = freshet_entity_data(avatar);
    Climber climber = climber_read(avatar);
    uint64_t tick = freshet_tick(avatar.server);
    if (tick < cooldowns->shielded_until || climber.dash > DASH_CYCLE_TICKS - PARRY_TICKS)
        return false;
    cooldowns->shielded_until = tick + SHIELD_TICKS;

    /* No client can foresee this, so the owner is corrected and replays its input from here. */
    double x = cos(radians), y = sin(radians), lean = sin(LEAN_RADIANS / 2);
    climber.velocity = (Steps){(int)(x * KNOCK_SPEED), (int)(y * KNOCK_SPEED), KNOCK_LIFT};
    climber.ground = IN_AIR;
    climber.jumps_left = JUMPS;
    climber.stun = STUN_TICKS;
    climber_write(avatar, &climber, false);
    freshet_rotate(avatar, (FreshetRotation){-y * lean, x * lean, 0, cos(LEAN_RADIANS / 2)});
    return true;
}
