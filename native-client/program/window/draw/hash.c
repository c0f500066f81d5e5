#include "native-client/program/window/draw/hash.h"

#include <utf8proc.h>

static uint32_t hash(uint32_t x, uint32_t y, uint32_t seed) {
    uint32_t bits = x * 0x27D4EB2DU ^ y * 0x165667B1U ^ seed * 0x9E3779B1U;
    bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
    return bits ^ bits >> 16;
}

double hash_cell(int32_t x, int32_t y, uint32_t seed) {
    return hash(x, y, seed) * 0x1p-32;
}

double hash_text(const char *utf8, uint32_t seed) {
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
