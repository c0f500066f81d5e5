// From ../../summit.h. Times are ticks, and lengths are metres.

export const RESULT_TICKS = 420;
export const THROW_RANGE = 16;
export const THROW_CYCLE_TICKS = 90;
export const FLIGHT_TICKS = 36;
export const STUN_TICKS = 32;
export const CHEST_HEIGHT = 0.6;
