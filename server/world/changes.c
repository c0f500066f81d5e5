#include "server/world/changes.h"

#include <string.h>

/* A view that has missed some jumps looks at everything in its reach instead. */
enum {
    JUMPS_KEPT_MAX = 1 << 16
};
#define JUMPS_KEPT_TIME MILLIS(250)

void changes_add(Changes *changes, EntityIndex entity, Tick now) {
    while (changes->latest.count <= entity) ARRAY_PUSH(changes->latest, now - 1);
    if (changes->latest.items[entity] == now) return;
    changes->latest.items[entity] = now;
    changes->log[changes->count++ % CHANGES_KEPT] = entity;
}

static void forget(Jumps *jumps, size_t count) {
    jumps->forgotten += count;
    jumps->old_count = jumps->kept.count -= count;
    if (count)
        memmove(jumps->kept.items, jumps->kept.items + count, jumps->old_count * sizeof(Jump));
}

void jumps_add(Jumps *jumps, Jump jump) {
    if (jumps->kept.count == JUMPS_KEPT_MAX) forget(jumps, JUMPS_KEPT_MAX);
    ARRAY_PUSH(jumps->kept, jump);
}

void jumps_forget_old(Jumps *jumps, Tick now, uint32_t tick_rate) {
    if (now % whole_ticks_in(JUMPS_KEPT_TIME, tick_rate)) return;
    ARRAY_TRIM(jumps->kept, 16);
    forget(jumps, jumps->old_count);
}
