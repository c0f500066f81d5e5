#include "server/replication/turns.h"

#include "server/replication/block.h"
#include "support/numbers.h"

#include <string.h>

enum {
    CAPACITY_MIN = 8,
    UNTRIMMED_CAPACITY_MAX = 128
};

/* With as much room again as is in use. */
static Turns copy_of(const Turns *turns) {
    uint32_t count = turns->end - turns->first, capacity = MAX(2 * count, CAPACITY_MIN);
    Turns copy = {
        .all = block_allocate(capacity * sizeof(Turn)), .end = count, .capacity = capacity};
    if (count) memcpy(copy.all, turns->all + turns->first, count * sizeof(Turn));
    return copy;
}

static void resize(Turns *turns) {
    Turns resized = copy_of(turns);
    resized.is_borrowed = turns->is_borrowed;
    turns_free(turns);
    *turns = resized;
}

static void reclaim_taken(Turns *turns) {
    memmove(turns->all, turns->all + turns->first, turns_count(turns) * sizeof(Turn));
    turns->end -= turns->first;
    turns->first = 0;
}

/* Puts `turn` in order, by moving those that come after it towards the gap. */
static void fill_gap(Turns *turns, size_t gap, Turn turn) {
    for (; gap > turns->first && turn_comes_before(turn, turns->all[gap - 1]); gap--)
        turns->all[gap] = turns->all[gap - 1];
    turns->all[gap] = turn;
}

void turns_insert(Turns *turns, Turn turn) {
    /* One that is put back. */
    if (turns->first && turn_comes_before(turn, turns->all[turns->first])) {
        turns->all[--turns->first] = turn;
        return;
    }
    if (turns->first > turns->capacity / 4) reclaim_taken(turns);
    if (turns->end == turns->capacity) resize(turns);
    fill_gap(turns, turns->end++, turn);
}

void turns_bring_forward(Turns *turns, SlotIndex slot, uint64_t at) {
    for (size_t i = turns->end; i-- > turns->first;) {
        if (turns->all[i].slot != slot) continue;
        fill_gap(turns, i, (Turn){at, turns->all[i].weight, slot});
        return;
    }
}

void turns_borrow(Turns *turns, Turns *spare) {
    if (turns->all) return;
    *turns = (Turns){.all = spare->all, .capacity = spare->capacity, .is_borrowed = true};
    *spare = (Turns){0};
}

void turns_give_back(Turns *turns, Turns *spare) {
    if (turns->is_borrowed) {
        *spare = *turns;
        *turns = turns_count(spare) ? copy_of(spare) : (Turns){0};
    } else if (!turns_count(turns)) {
        turns_free(turns);
    }
}

void turns_trim(Turns *turns) {
    if (!turns->is_borrowed &&
        turns->capacity > MAX(8 * turns_count(turns), UNTRIMMED_CAPACITY_MAX))
        resize(turns);
}

void turns_free(Turns *turns) {
    block_free(turns->all);
    *turns = (Turns){0};
}
