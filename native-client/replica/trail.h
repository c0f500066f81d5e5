/* Other entities are drawn a little in the past, so a segment usually arrives before its start is
 * drawn and takes over without a seam. A late one is glided into. Zero is an empty trail. */
#pragma once

#include "native-client/replica/glide.h"
#include "support/memory.h"

typedef struct Trail {
    ARRAY(Motion) segments; /* The one being drawn, then those that wait. */
    Glide glide;
} Trail;

/* Also drops the segments that have ended by `render_tick`. */
void trail_add(Trail *trail, const Motion *motion, Tick render_tick, const Space *space);
FreshetPose trail_draw(Trail *trail, Moment at, const Space *space);
void trail_free(Trail *trail);
