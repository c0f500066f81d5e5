/* Motion as intent. A position is a pure integer function of a segment and a tick, so the server,
 * the C client and gateway/web/lib agree on it to the bit. tests/vectors/motion.json holds them to
 * that. */
#pragma once

#include "protocol/rotation.h"
#include "protocol/space.h"

enum {
    ACCELERATED_TICKS_MAX = 1 << 16 /* Its time stops here, so that its arithmetic fits a double. */
};

typedef enum MotionType {
    MOTION_REST,
    MOTION_WALK,
    MOTION_VELOCITY,
    MOTION_ACCELERATED
} MotionType;

/* What a tick reads of most movers comes first. */
typedef struct Motion {
    Point from;
    Point vector;   /* A walk's destination, or the velocity at the start. Zero at rest. */
    uint32_t speed; /* Of a walk, in steps a second. Otherwise zero. */
    Tick start;
    uint16_t facing; /* In 65,536ths of a turn. Zero without has_facing. */
    uint8_t type;
    bool has_facing : 1; /* Without it or a rotation, the segment faces where it goes. */
    bool teleport : 1;
    PackedRotation rotation; /* In place of a facing, unless it is 0. */
    Point acceleration;      /* Zero but in that type. */
} Motion;

/* Nobody draws further back than about 4 s, so an older start says nothing. */
static inline uint32_t rest_age_ticks_max(const Space *space) {
    return 255 * space->tick_rate / FRESHET_TICKS_PER_SECOND;
}

/* Whether it goes by a velocity, and so has no end. */
static inline bool motion_is_open(const Motion *motion) {
    return motion->type >= MOTION_VELOCITY;
}

Point motion_position(const Motion *motion, Tick tick, const Space *space);

/* Between ticks, for drawing. `fraction` is in [0, 1). */
FreshetPoint motion_position_between(const Motion *motion, Tick tick, double fraction,
                                     const Space *space);

/* In units a second. A walk has one even when it has arrived. */
FreshetPoint motion_velocity(const Motion *motion, Tick tick, const Space *space);

bool motion_has_arrived(const Motion *motion, Tick tick, const Space *space);

/* In (-pi, pi]. The heading is the way that it goes, whichever way it faces. */
double motion_facing_radians(const Motion *motion);
double motion_heading_radians(const Motion *motion);
FreshetRotation motion_rotation(const Motion *motion);

/* Whether both put an entity in the same place, facing the same way, from now on. */
bool motion_equal(const Motion *a, const Motion *b);

/* The segments that take over from `motion` at `tick`. One that would go nowhere is a rest. */
Motion motion_then_same(const Motion *motion, Tick tick, const Space *space);
Motion motion_then_rest(const Motion *motion, Tick tick, const Space *space);
Motion motion_then_walk(const Motion *motion, Tick tick, const Space *space, Point to,
                        uint32_t speed);
Motion motion_then_move(const Motion *motion, Tick tick, const Space *space, Point velocity,
                        Point acceleration);
