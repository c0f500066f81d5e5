#include "server/replication/turns.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

static bool comes_before(Turn a, Turn b) {
    return (int64_t)(a.at - b.at) < 0;
}

static void reclaim_taken(Turns *turns) {
    memmove(turns->all.items, turns->all.items + turns->first, turns_count(turns) * sizeof(Turn));
    turns->all.count -= turns->first;
    turns->first = 0;
}

void turns_add(Turns *turns, Turn turn) {
    /* One that is put back. */
    if (turns->first && comes_before(turn, turns->all.items[turns->first])) {
        turns->all.items[--turns->first] = turn;
        return;
    }
    if (turns->first > turns_count(turns)) reclaim_taken(turns);
    size_t at = turns->all.count;
    ARRAY_PUSH(turns->all, turn);
    for (; at > turns->first && comes_before(turn, turns->all.items[at - 1]); at--)
        turns->all.items[at] = turns->all.items[at - 1];
    turns->all.items[at] = turn;
}

Turn turns_take(Turns *turns) {
    assert(turns_count(turns));
    Turn turn = turns->all.items[turns->first++];
    if (!turns_count(turns)) turns->all.count = turns->first = 0;
    return turn;
}
