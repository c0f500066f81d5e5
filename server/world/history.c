#include "server/world/history.h"

History *history_create(const Space *space) {
    size_t length = rewind_ticks_max(space) + 2;
    History *history = allocate(1, sizeof *history + length * sizeof *history->entries);
    history->length = length;
    return history;
}

void history_add(History *history, const Motion *motion, Stamp now) {
    /* Only a tick's last segment is ever sent. */
    if (history->added && history->entries[(history->added - 1) % history->length].since == now)
        history->added--;
    history->entries[history->added % history->length].motion = *motion;
    history->entries[history->added++ % history->length].since = now;
}

const Motion *history_at(const History *history, Stamp tick) {
    size_t oldest = history->added > history->length ? history->added - history->length : 0;
    size_t at = history->added - 1;
    while (at > oldest && history->entries[at % history->length].since > tick) at--;
    return &history->entries[at % history->length].motion;
}
