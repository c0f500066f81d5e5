/* Other entities are drawn a little in the past, so a segment usually arrives before its start is
 * drawn and takes over without a seam. A late one is glided into. */
#pragma once

#include "native-client/replica/glide.h"

enum {
    TRAIL_SEGMENTS_MAX = 8
};

typedef struct Trail {
    Motion segments[TRAIL_SEGMENTS_MAX]; /* The one being drawn, then those that wait. */
    size_t count;
    Glide glide;
} Trail;

void trail_add(Trail *trail, const Motion *motion);
FreshetPose trail_draw(Trail *trail, Moment at, Point bounds);
