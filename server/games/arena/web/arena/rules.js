// What the page needs of rules.h. A test checks that they agree.

export const RESULT_MS = 8000;

export const BODY_RADIUS = 16;
export const FIGHTER_SPEED = 210;
export const FIGHTER_HEALTH = 100;
export const AIM_STEPS = 64;
export const RESPAWN_MS = 3000;

export const BOLT_RADIUS = 5;
export const BOLT_SPEED = 620;
export const BOLT_RANGE = 620;
export const BOLT_COOLDOWN_MS = 200;
export const RAIL_RADIUS = 4;
export const RAIL_RANGE = 760;
export const RAIL_COOLDOWN_MS = 1500;

export const DRONE_HEALTH = 45;
export const NOVA_BOLTS = 16;
