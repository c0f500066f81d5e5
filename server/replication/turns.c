#include "server/replication/turns.h"

#include <string.h>

static void reclaim_taken(Turns *turns) {
    memmove(turns->all.items, turns->all.items + turns->first, turns_count(turns) * sizeof(Turn));
    turns->all.count -= turns->first;
    turns->first = 0;
}

/* Puts `turn` in order, by moving those that come after it into the gap at `gap`. */
static void fill_gap(Turns *turns, size_t gap, Turn turn) {
    for (; gap > turns->first && turn_comes_before(turn, turns->all.items[gap - 1]); gap--)
        turns->all.items[gap] = turns->all.items[gap - 1];
    turns->all.items[gap] = turn;
}

void turns_insert(Turns *turns, Turn turn) {
    /* One that is put back. */
    if (turns->first && turn_comes_before(turn, turns->all.items[turns->first])) {
        turns->all.items[--turns->first] = turn;
        return;
    }
    if (turns->first > turns_count(turns)) reclaim_taken(turns);
    ARRAY_PUSH(turns->all, turn);
    fill_gap(turns, turns->all.count - 1, turn);
}

void turns_bring_forward(Turns *turns, SlotIndex slot, uint64_t at) {
    for (size_t i = turns->all.count; i-- > turns->first;) {
        if (turns->all.items[i].slot != slot) continue;
        fill_gap(turns, i, (Turn){at, turns->all.items[i].weight, slot});
        return;
    }
}
