/* The backend that a cluster's zones share.
 *
 *     write --> the process's journal --> a key's record, when its lease ends or at a checkpoint
 *
 * So a write costs one message however many players it saves. Bans are outside this: they take no
 * lease, and go straight to their bucket, where the other zones look for them. */
#pragma once

#include "server/store/nats/leases.h"

typedef struct JetStreamOptions {
    Nats *nats; /* Borrowed. */
    InstanceId own;
    Micros checkpoint_interval; /* (30 s) */

    /* Both are called on the store's thread. */
    SilenceTest *is_silent;
    void (*on_fenced)(void *context);
    void *context;
} JetStreamOptions;

Backend *jetstream_backend_open(const JetStreamOptions *options, Failure *failure);
