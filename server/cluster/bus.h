/* Messages between processes, over plain NATS subjects. The tick thread only touches two queues.
 * A message arrives once at most, and those from one sender to one address arrive in order. */
#pragma once

#include "server/cluster/bus_message.h"
#include "server/cluster/subscription.h"
#include "server/store/thread.h"
#include "support/containers/queue.h"
#include "support/rate_limit.h"

typedef struct Bus {
    Nats *nats;
    Subscription to_all, to_own;
    Periodic sender, redialer;
    Buffer scratch; /* These two are the tick thread's. */
    Queue unread;
    atomic_uint_fast64_t dropped; /* Messages that found a queue full, or NATS away. */
    RateLimit log_limit;          /* For the thread of `to_all`. */

    pthread_mutex_t lock;
    Queue inbox, outbox; /* An item of the outbox starts with its InstanceId. */
} Bus;

/* It also keeps the connection dialled. Close it after a failure too. */
bool bus_open(Bus *bus, Nats *nats, InstanceId own, Failure *failure);
void bus_close(Bus *bus);

/* To one process, or with 0 to all the others. False if too much waits. */
bool bus_send(Bus *bus, InstanceId to, Bytes message);
/* From any thread: a message to this process itself. */
bool bus_deliver(Bus *bus, Bytes message);
/* The message lasts until the next call. */
bool bus_next(Bus *bus, Bytes *message);
