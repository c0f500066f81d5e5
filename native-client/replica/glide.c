#include "native-client/replica/glide.h"

#define FADE_TIME MILLIS(100)
#define TURN_TIME (SECONDS(1) / 15)
#define PAUSE_TIME MILLIS(500) /* After a longer gap, nobody remembers the last frame. */

FreshetPose motion_pose(const Motion *motion, Moment at, const Space *space) {
    Tick tick = moment_tick(at);
    FreshetPose pose = {
        .position = motion_position_between(motion, tick, moment_fraction(at), space),
        .facing_radians = motion_facing_radians(motion),
        .rotation = motion_rotation(motion),
        .walking = motion->type == MOTION_WALK && !motion_has_arrived(motion, tick, space)};
    pose.destination = pose.position;
    if (pose.walking || motion_is_open(motion))
        pose.velocity = motion_velocity(motion, tick, space);
    if (pose.walking) {
        pose.destination = point_units(motion->vector, space);
        pose.speed = (double)motion->speed / space->resolution;
    } else if (motion_is_open(motion)) {
        pose.destination =
            point_units(motion_position(motion, tick + space->tick_rate, space), space);
        pose.speed = vector_length(pose.velocity);
    }
    return pose;
}

void glide_absorb(Glide *glide, FreshetPoint was, FreshetPoint is) {
    glide->offset = vector_plus(glide->offset, vector_minus(was, is));
}

FreshetPose glide_draw(Glide *glide, FreshetPose pose, Moment at, const Space *space) {
    double seconds = fabs(at - glide->drawn_at) / space->tick_rate;
    if (!glide->drawn || seconds > to_seconds(PAUSE_TIME))
        *glide = (Glide){.facing_radians = pose.facing_radians, .rotation = pose.rotation};
    glide->drawn = true;
    glide->drawn_at = at;

    glide->offset = vector_times(glide->offset, exp(-seconds / to_seconds(FADE_TIME)));
    double unturned = exp(-seconds / to_seconds(TURN_TIME));
    double to_turn = remainder(pose.facing_radians - glide->facing_radians, 2 * M_PI);
    glide->facing_radians = remainder(pose.facing_radians - to_turn * unturned, 2 * M_PI);
    glide->rotation = space->has_rotation
                          ? rotation_between(glide->rotation, pose.rotation, 1 - unturned)
                          : rotation_from_facing(glide->facing_radians);

    pose.position = vector_plus(pose.position, glide->offset);
    pose.facing_radians = glide->facing_radians;
    pose.rotation = glide->rotation;
    return pose;
}
