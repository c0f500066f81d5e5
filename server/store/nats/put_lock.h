/* Lets contenders for one key put one after the other, so that the loser is refused before its put
 * is replicated. In nats-server 2.9.10, a put that is refused later makes a node that then crashes
 * replay the wrong part of its log, and its copy of the stream differs from then on.
 *
 * It is a lock in one node's memory, and only makes such puts rare. Without it they still fail. */
#pragma once

#include "server/store/nats/nats.h"

/* At start-up, for a NATS with replicas. Until then the other two do nothing. */
natsStatus put_lock_open(Nats *nats);

/* Waits a second at most. Gives what `put_lock_release` needs, or 0. */
uint64_t put_lock_acquire(Nats *nats, const char *key);
void put_lock_release(Nats *nats, uint64_t lock);
