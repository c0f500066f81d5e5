/* Hides corrections. When new knowledge moves an entity, it is still drawn where it was, and the
 * difference fades. Zero is a glide that has drawn nothing. */
#pragma once

#include "native-client/replica/server_clock.h"
#include "protocol/motion.h"

#include <freshet/client.h>

typedef struct Glide {
    bool drawn;
    Moment drawn_at;
    FreshetPoint offset;
    double facing_radians;
    FreshetRotation rotation;
} Glide;

FreshetPose motion_pose(const Motion *motion, Moment at, const Space *space);

/* At one and the same moment, the old knowledge said `was` and the new says `is`. */
void glide_absorb(Glide *glide, FreshetPoint was, FreshetPoint is);
FreshetPose glide_draw(Glide *glide, FreshetPose pose, Moment at, const Space *space);
