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

void poll_set_add(PollSet *set, int fd, bool read, bool write);
void poll_set_wake_by(PollSet *set, Micros deadline);

/* False if a signal came first. */
bool poll_set_wait(PollSet *set);
bool poll_set_is_ready(const PollSet *set, int fd);
