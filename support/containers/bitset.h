/* A set of small numbers, in words that the caller provides. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BITSET_WORDS(count) (((count) + 63) / 64)

static inline void bitset_add(uint64_t *set, size_t member) {
    set[member / 64] |= UINT64_C(1) << member % 64;
}

static inline void bitset_remove(uint64_t *set, size_t member) {
    set[member / 64] &= ~(UINT64_C(1) << member % 64);
}

static inline bool bitset_has(const uint64_t *set, size_t member) {
    return set[member / 64] >> member % 64 & 1;
}

/* The lowest member from `first` on, or `end` if there is none below that. */
static inline size_t bitset_next(const uint64_t *set, size_t first, size_t end) {
    for (; first < end; first = (first | 63) + 1) {
        uint64_t rest = set[first / 64] >> first % 64;
        if (!rest) continue;
        size_t member = first + (size_t)__builtin_ctzll(rest);
        return member < end ? member : end;
    }
    return end;
}

/* In rising order. The body may change the set. */
#define FOR_EACH_MEMBER(member, set, end)                                                          \
    for (size_t member = bitset_next(set, 0, end); (member) < (end);                               \
         (member) = bitset_next(set, (member) + 1, end))
