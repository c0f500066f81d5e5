#include "native-client/replica/trail.h"

#include <string.h>

static void remove_segment(Trail *trail, size_t index) {
    trail->count--;
    memmove(&trail->segments[index], &trail->segments[index + 1],
            (trail->count - index) * sizeof(Motion));
}

void trail_add(Trail *trail, const Motion *motion) {
    if (trail->count == TRAIL_SEGMENTS_MAX) {
        trail->segments[2].teleport |= trail->segments[1].teleport;
        remove_segment(trail, 1);
    }
    trail->segments[trail->count++] = *motion;
}

FreshetPose trail_draw(Trail *trail, Moment at, Point bounds) {
    const Motion *shown = &trail->segments[0], *next = &trail->segments[1];
    while (trail->count > 1 && moment_of(next->start, at) <= at) {
        Moment seam = fmax(moment_of(next->start, at), trail->glide.drawn_at);
        glide_absorb(&trail->glide, motion_pose(shown, seam, bounds).position,
                     motion_pose(next, seam, bounds).position);
        if (next->teleport) trail->glide.drawn = false;
        remove_segment(trail, 0);
    }
    return glide_draw(&trail->glide, motion_pose(shown, at, bounds), at);
}
