#include "native-client/replica/trail.h"

#include <string.h>

/* A segment for each tick of a minute, which is more than anyone draws behind. */
enum {
    SEGMENT_SECONDS_MAX = 60
};

static void catch_up(Trail *trail, Tick tick, const Space *space) {
    Glide *glide = &trail->glide;
    Motion *shown = trail->segments.items;
    for (; trail->segments.count > 1 && ticks_since(tick, shown[1].start) >= 0; shown++) {
        trail->segments.count--;
        if (shown[1].teleport) glide->drawn = false;
        if (!glide->drawn) continue;
        Moment seam = fmax(moment_of(shown[1].start, glide->drawn_at), glide->drawn_at);
        glide_absorb(glide, motion_pose(&shown[0], seam, space).position,
                     motion_pose(&shown[1], seam, space).position);
    }
    if (shown != trail->segments.items)
        memmove(trail->segments.items, shown, trail->segments.count * sizeof *shown);
}

void trail_add(Trail *trail, const Motion *motion, Tick render_tick, const Space *space) {
    catch_up(trail, render_tick, space);
    if (trail->segments.count >= (size_t)SEGMENT_SECONDS_MAX * space->tick_rate)
        trail->segments.count--;
    ARRAY_PUSH(trail->segments, *motion);
}

FreshetPose trail_draw(Trail *trail, Moment at, const Space *space) {
    catch_up(trail, moment_tick(at), space);
    return glide_draw(&trail->glide, motion_pose(trail->segments.items, at, space), at, space);
}

void trail_free(Trail *trail) {
    free(trail->segments.items);
}
