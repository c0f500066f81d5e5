#include "bench/relay/poll_set.h"

#include "support/numbers.h"

/* poll() reports a hang-up even when asked for nothing, so such a socket is left out. */
void poll_set_add(PollSet *set, int fd, bool read, bool write) {
    short events = (short)((read ? POLLIN : 0) | (write ? POLLOUT : 0));
    ARRAY_PUSH(set->sockets, (struct pollfd){.fd = events ? fd : -1, .events = events});
}

void poll_set_wake_by(PollSet *set, Micros deadline) {
    set->wake_at = MIN(set->wake_at, deadline);
}

bool poll_set_wait(PollSet *set) {
    int timeout_ms = clock_timeout_ms(set->wake_at, clock_now());
    return poll(set->sockets.items, set->sockets.count, timeout_ms) >= 0;
}

bool poll_set_is_ready(const PollSet *set, int fd) {
    for (size_t i = 0; i < set->sockets.count; i++)
        if (set->sockets.items[i].fd == fd) return set->sockets.items[i].revents;
    return false;
}
