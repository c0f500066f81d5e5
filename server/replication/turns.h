/* Due slots, in the order of their turns. Nearly every new turn is the latest, so a sorted array
 * beats a heap. Turns may wrap. Zero is an empty queue. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint16_t SlotIndex;

typedef struct Turn {
    uint64_t at;
    float weight;
    SlotIndex slot;
} Turn;

typedef struct Turns {
    Turn *all;
    uint32_t first, end, capacity; /* Those before the first have been taken. */
    bool is_borrowed;
} Turns;

static inline size_t turns_count(const Turns *turns) {
    return turns->end - turns->first;
}

static inline bool turn_comes_before(Turn a, Turn b) {
    return (int64_t)(a.at - b.at) < 0;
}

void turns_insert(Turns *turns, Turn turn);

static inline void turns_add(Turns *turns, Turn turn) {
    if (turns->end < turns->capacity &&
        (!turns->end || !turn_comes_before(turn, turns->all[turns->end - 1])))
        turns->all[turns->end++] = turn;
    else
        turns_insert(turns, turn);
}

static inline Turn turns_take(Turns *turns) {
    assert(turns_count(turns));
    Turn turn = turns->all[turns->first++];
    if (!turns_count(turns)) turns->first = turns->end = 0;
    return turn;
}

/* Gives a slot an earlier turn, if it is in this queue. */
void turns_bring_forward(Turns *turns, SlotIndex slot, uint64_t at);

/* A client that keeps up has an empty queue between its turns. So it borrows memory that is in the
 * cache from `spare`, and has memory of its own only for a backlog. */
void turns_borrow(Turns *turns, Turns *spare);
void turns_give_back(Turns *turns, Turns *spare);

/* Gives up the room that a burst took. */
void turns_trim(Turns *turns);

void turns_free(Turns *turns);
