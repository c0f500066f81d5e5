#include "native-client/replica/glide.h"

static const double FADE_TICKS = 6;
static const double TURN_TICKS = 4;
static const double PAUSE_TICKS = 30; /* After a longer gap, nobody remembers the last frame. */

FreshetPose motion_pose(const Motion *motion, Moment at, Point bounds) {
    Tick tick = moment_tick(at);
    FreshetPose pose = {
        .position = motion_position_between(motion, tick, moment_fraction(at), bounds),
        .facing_radians = motion_facing_radians(motion),
        .walking = motion->type == MOTION_WALK && !motion_has_arrived(motion, tick)};
    pose.destination = pose.position;
    if (pose.walking) {
        pose.destination = point_units(motion->vector);
        pose.speed = (double)motion->speed / EIGHTHS_PER_UNIT;
    } else if (motion->type == MOTION_VELOCITY) {
        pose.destination = point_units(motion_position(motion, tick + TICKS_PER_SECOND, bounds));
        pose.speed = hypot(motion->vector.x, motion->vector.y) / EIGHTHS_PER_UNIT;
    }
    return pose;
}

void glide_absorb(Glide *glide, FreshetPoint was, FreshetPoint is) {
    glide->offset.x += was.x - is.x;
    glide->offset.y += was.y - is.y;
}

FreshetPose glide_draw(Glide *glide, FreshetPose pose, Moment at) {
    double ticks = fabs(at - glide->drawn_at);
    if (!glide->drawn || ticks > PAUSE_TICKS)
        *glide = (Glide){.facing_radians = pose.facing_radians};
    glide->drawn = true;
    glide->drawn_at = at;

    double kept = exp(-ticks / FADE_TICKS);
    glide->offset = (FreshetPoint){glide->offset.x * kept, glide->offset.y * kept};
    double to_turn = remainder(pose.facing_radians - glide->facing_radians, 2 * M_PI);
    glide->facing_radians =
        remainder(pose.facing_radians - to_turn * exp(-ticks / TURN_TICKS), 2 * M_PI);

    pose.position.x += glide->offset.x;
    pose.position.y += glide->offset.y;
    pose.facing_radians = glide->facing_radians;
    return pose;
}
