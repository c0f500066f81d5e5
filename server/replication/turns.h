/* Due slots, in the order of their turns. Nearly every new turn is the latest, so a sorted array
 * beats a heap. Turns may wrap. Zero is an empty queue. */
#pragma once

#include "support/memory.h"

#include <assert.h>
#include <stdbool.h>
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

static inline bool turn_comes_before(Turn a, Turn b) {
    return (int64_t)(a.at - b.at) < 0;
}

void turns_insert(Turns *turns, Turn turn);

static inline void turns_add(Turns *turns, Turn turn) {
    size_t count = turns->all.count;
    if (count < turns->all.capacity &&
        (!count || !turn_comes_before(turn, turns->all.items[count - 1])))
        turns->all.items[turns->all.count++] = turn;
    else
        turns_insert(turns, turn);
}

/* Gives a slot an earlier turn, if it is in this queue. */
void turns_bring_forward(Turns *turns, SlotIndex slot, uint64_t at);

static inline Turn turns_take(Turns *turns) {
    assert(turns_count(turns));
    Turn turn = turns->all.items[turns->first++];
    if (!turns_count(turns)) turns->all.count = turns->first = 0;
    return turn;
}
