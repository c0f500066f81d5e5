#pragma once

#include <stdint.h>

/* These evaluate their arguments twice. */
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

static inline int64_t squared(int64_t length) {
    return length * length;
}

/* For hash tables: numbers that are close differ in their high bits. */
static inline uint64_t scrambled(uint64_t number) {
    return number * UINT64_C(0x9E3779B97F4A7C15);
}

/* The bits needed to write `value`: none for 0, three for 5. */
static inline unsigned bit_width(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* A number below `end`, far from those of nearby keys: the golden ratio's multiples spread evenly.
 */
static inline uint32_t spread(uint64_t key, uint64_t end) {
    return (uint32_t)((key * UINT64_C(0x9E3779B97F4A7C15) >> 32) * end >> 32);
}
