/* Letters between processes, over plain NATS subjects. The tick thread only touches two queues.
 * A letter arrives once at most, and those from one sender to one address arrive in order. */
#pragma once

#include "server/store/instance_id.h"
#include "server/store/nats/nats.h"
#include "support/queue.h"

enum {
    MAIL_WAITING_BYTES_MAX = 16 << 20 /* Of the game's messages, in each direction. */
};

typedef struct Mail Mail;

Mail *mail_open(Nats *nats, InstanceId own, Failure *failure);
void mail_close(Mail *mail);

/* After nats_redial, on its thread. */
void mail_resubscribe(Mail *mail);

/* To one process, or with 0 to all the others. False if too much waits. */
bool mail_send(Mail *mail, InstanceId to, Bytes letter);

/* From any thread: a letter to this process itself. */
bool mail_deliver(Mail *mail, Bytes letter);

/* Everything that has arrived. The caller frees it. */
Queue mail_collect(Mail *mail);

/* Letters that found a queue full, or NATS away. */
uint64_t mail_dropped_count(const Mail *mail);
