#include "native-client/program/window/world/noise.h"

#include <math.h>
#include <utf8proc.h>

static uint32_t hash(uint32_t x, uint32_t y, uint32_t seed) {
    uint32_t bits = x * 0x27D4EB2DU ^ y * 0x165667B1U ^ seed * 0x9E3779B1U;
    bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
    return bits ^ bits >> 16;
}

double noise_roll(int32_t x, int32_t y, uint32_t seed) {
    return hash(x, y, seed) * 0x1p-32;
}

double noise_roll_text(const char *utf8, uint32_t seed) {
    uint32_t value = 0;
    const uint8_t *at = (const uint8_t *)utf8;
    int32_t code;
    for (utf8proc_ssize_t size; *at && (size = utf8proc_iterate(at, -1, &code)) > 0; at += size) {
        /* JavaScript hashes UTF-16. */
        if (code > 0xFFFF) {
            value = hash(value, 0xD800 + ((code - 0x10000) >> 10), seed);
            code = 0xDC00 + (code & 0x3FF);
        }
        value = hash(value, code, seed);
    }
    return value * 0x1p-32;
}

static double ease(double from, double to, double t) {
    return from + (to - from) * t * t * (3 - 2 * t);
}

double noise_hills(FreshetPoint at, double size, uint32_t seed) {
    /* Turned, so that the lattice does not line up with the screen. */
    double u = (0.8 * at.x + 0.6 * at.y) / size, v = (0.8 * at.y - 0.6 * at.x) / size;
    int32_t x = (int32_t)floor(u), y = (int32_t)floor(v);
    double upper = ease(noise_roll(x, y, seed), noise_roll(x + 1, y, seed), u - x);
    double lower = ease(noise_roll(x, y + 1, seed), noise_roll(x + 1, y + 1, seed), u - x);
    return 2 * ease(upper, lower, v - y) - 1;
}
