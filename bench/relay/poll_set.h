/* Everything that one turn of a loop waits for. Zero is an empty set. */
#pragma once

#include "support/clock.h"
#include "support/memory.h"

#include <poll.h>
#include <stdbool.h>

typedef struct PollSet {
    ARRAY(struct pollfd) sockets;
    Micros wake_at;
} PollSet;

/* Returns its index. poll() reports a hang-up even when asked for nothing, so such a socket is
 * left out. */
static inline size_t poll_set_add(PollSet *set, int fd, bool read, bool write) {
    short events = (short)((read ? POLLIN : 0) | (write ? POLLOUT : 0));
    ARRAY_PUSH(set->sockets, (struct pollfd){.fd = events ? fd : -1, .events = events});
    return set->sockets.count - 1;
}

static inline void poll_set_wake_by(PollSet *set, Micros deadline) {
    if (deadline < set->wake_at) set->wake_at = deadline;
}

/* False if a signal came first. */
static inline bool poll_set_wait(PollSet *set) {
    int timeout_ms = clock_timeout_ms(set->wake_at, clock_now());
    return poll(set->sockets.items, set->sockets.count, timeout_ms) >= 0;
}
