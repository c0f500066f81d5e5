/* Repeatable randomness. It matches the web page's, so that all players see the same map and the
 * same faces. */
#pragma once

#include <freshet/value.h>

/* From 0 up to 1. */
double noise_roll(int32_t x, int32_t y, uint32_t seed);
double noise_roll_text(const char *utf8, uint32_t seed);

/* Smooth hills about `size` apart, from -1 to 1. */
double noise_hills(FreshetPoint at, double size, uint32_t seed);
