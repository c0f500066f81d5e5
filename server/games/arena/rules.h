/* The numbers that shape the game. Lengths are in units, and speeds in units a second.
 * web/arena/rules.js repeats those that the page needs. */
#pragma once

enum {
    MATCH_SIZE_MAX = 24,
    TYPED_CODE_BYTES_MAX = 64, /* A pasted code may come with spaces around it. */
    NAME_BYTES_MAX = 128,
    KEPT_ACCOUNT_BYTES_MAX = 255,
    SCORE_NAME_BYTES_MAX = 32, /* An entity fits one packet, so a full scoreboard must too. */
    SCORE_MAX = 9999,
    KEPT_SCORES_MAX = 2 * MATCH_SIZE_MAX,
    RESULT_MS = 8000,

    BODY_RADIUS = 16, /* Of fighters and drones. */
    FIGHTER_SPEED = 210,
    FIGHTER_HEALTH = 100,
    AIM_STEPS = 64, /* In a turn. Each change of facing is a record, so finer costs more. */
    RESPAWN_MS = 3000,
    REVEAL_MS = 1500,
    NOTICE_DISTANCE = 90, /* Nobody hides from a fighter this near. */

    BOLT_RADIUS = 5,
    BOLT_SPEED = 620,
    BOLT_RANGE = 620,
    BOLT_DAMAGE = 15,
    BOLT_COOLDOWN_MS = 200,
    RAIL_RADIUS = 4,
    RAIL_RANGE = 760,
    RAIL_DAMAGE = 45,
    RAIL_COOLDOWN_MS = 1500,

    DRONE_SPEED = 80,
    DRONE_HEALTH = 45,
    DRONE_SIGHT_DISTANCE = 300,
    DRONE_COOLDOWN_MS = 1300,
    DRONE_RESPAWN_MS = 8000,

    PICKUP_RADIUS = 12,
    PICKUPS_MAX = 8,
    PICKUP_INTERVAL_MS = 4000,
    ITEM_SORTS = 3,
    ITEM_BYTES_MAX = 12,
    STACK_MAX = 3,
    MEDKIT_HEALTH = 50,
    CLOAK_MS = 8000,
    NOVA_BOLTS = 16,
};

#define TURN_RADIANS 6.283185307179586
#define TICKS_IN(ms) ((ms)*FRESHET_TICKS_PER_SECOND / 1000)
#define SECONDS_IN(ms) ((ms) / 1000.0)
