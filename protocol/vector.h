/* Arithmetic on points in a game's units. */
#pragma once

#include <freshet/value.h>

#include <math.h>

static inline FreshetPoint vector_plus(FreshetPoint a, FreshetPoint b) {
    return (FreshetPoint){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline FreshetPoint vector_minus(FreshetPoint a, FreshetPoint b) {
    return (FreshetPoint){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline FreshetPoint vector_times(FreshetPoint a, double factor) {
    return (FreshetPoint){a.x * factor, a.y * factor, a.z * factor};
}

static inline FreshetPoint vector_between(FreshetPoint a, FreshetPoint b, double fraction) {
    return vector_plus(a, vector_times(vector_minus(b, a), fraction));
}

static inline double vector_dot(FreshetPoint a, FreshetPoint b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double vector_length(FreshetPoint a) {
    return a.z == 0 ? hypot(a.x, a.y) : hypot(hypot(a.x, a.y), a.z);
}

static inline bool vector_is_finite(FreshetPoint a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}
