/* Due slots, in the order of their turns. Nearly every new turn is the latest, so a sorted array
 * beats a heap. Turns may wrap. Zero is an empty queue. */
#pragma once

#include "support/memory.h"

#include <stdint.h>

typedef uint16_t SlotIndex;

typedef struct Turn {
    uint64_t at;
    float weight;
    SlotIndex slot;
} Turn;

typedef struct Turns {
    ARRAY(Turn) all;
    size_t first; /* Those before it have been taken. */
} Turns;

static inline size_t turns_count(const Turns *turns) {
    return turns->all.count - turns->first;
}

void turns_add(Turns *turns, Turn turn);
Turn turns_take(Turns *turns);
