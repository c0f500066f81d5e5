#include "server/world/history.h"

void history_add(History *history, const Motion *motion, Stamp now) {
    /* Only a tick's last segment is ever sent. */
    if (history->added && history->entries[(history->added - 1) % HISTORY_LENGTH].since == now)
        history->added--;
    history->entries[history->added % HISTORY_LENGTH].motion = *motion;
    history->entries[history->added++ % HISTORY_LENGTH].since = now;
}

const Motion *history_at(const History *history, Stamp tick) {
    size_t oldest = history->added > HISTORY_LENGTH ? history->added - HISTORY_LENGTH : 0;
    size_t at = history->added - 1;
    while (at > oldest && history->entries[at % HISTORY_LENGTH].since > tick) at--;
    return &history->entries[at % HISTORY_LENGTH].motion;
}
