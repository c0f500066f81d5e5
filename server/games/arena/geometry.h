#pragma once

#include <freshet/game.h>

#include <math.h>

static inline double distance_between(FreshetPoint a, FreshetPoint b) {
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

static inline double radians_toward(FreshetPoint from, FreshetPoint to) {
    return atan2(to.y - from.y, to.x - from.x);
}

static inline FreshetPoint point_along(FreshetPoint from, double radians, double length) {
    return (FreshetPoint){from.x + length * cos(radians), from.y + length * sin(radians)};
}

/* How far a ray goes before it touches a circle, or INFINITY if it never does. */
static inline double ray_to_circle(FreshetPoint from, double radians, FreshetPoint center,
                                   double radius) {
    FreshetPoint offset = {center.x - from.x, center.y - from.y};
    double ahead = offset.x * cos(radians) + offset.y * sin(radians);
    double aside = offset.y * cos(radians) - offset.x * sin(radians);
    if (ahead < 0 || fabs(aside) > radius) return INFINITY;
    return fmax(ahead - sqrt(radius * radius - aside * aside), 0);
}
