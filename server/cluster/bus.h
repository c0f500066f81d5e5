/* Messages between processes, over plain NATS subjects. The tick thread only touches two queues.
 * A message arrives once at most, and those from one sender to one address arrive in order. */
#pragma once

#include "server/store/instance_id.h"
#include "server/store/nats/options.h"
#include "support/containers/queue.h"
#include "support/failure.h"

enum {
    BUS_WAITING_BYTES_MAX = 16 << 20 /* Of the game's messages, in each direction. */
};

typedef struct Bus Bus;

Bus *bus_open(Nats *nats, InstanceId own, Failure *failure);
void bus_close(Bus *bus);

/* After nats_redial, on its thread. */
void bus_resubscribe(Bus *bus);

/* To one process, or with 0 to all the others. False if too much waits. */
bool bus_send(Bus *bus, InstanceId to, Bytes message);

/* From any thread: a message to this process itself. */
bool bus_deliver(Bus *bus, Bytes message);

/* Everything that has arrived. The caller frees it. */
Queue bus_collect(Bus *bus);

/* Messages that found a queue full, or NATS away. */
uint64_t bus_dropped_count(const Bus *bus);
