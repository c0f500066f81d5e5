/* Facings and rotations, as segments hold them. */
#pragma once

#include "protocol/space.h"

/* A facing is in 65,536ths of a turn, of which a game with height keeps only the upper bits. */
static inline unsigned facing_dropped_bits(const Space *space) {
    return space->has_height ? 6 : 0;
}

uint16_t facing_from_radians(double radians, const Space *space);
double facing_radians(uint16_t facing); /* In (-pi, pi]. */

/* Two bits name the largest part, and ten give each of the others. 0 is no rotation's code. */
typedef uint32_t PackedRotation;

PackedRotation rotation_pack(FreshetRotation unit);
FreshetRotation rotation_unpack(PackedRotation packed);

/* False, and unchanged, if it is zero or not finite. */
bool rotation_normalize(FreshetRotation *rotation);

/* By the shorter way. */
FreshetRotation rotation_between(FreshetRotation from, FreshetRotation to, double fraction);

FreshetRotation rotation_from_facing(double radians);

/* Where it turns the x axis, seen from above. */
double rotation_facing_radians(FreshetRotation rotation);
