/* Where a store keeps its records. Every call may block, and they are made one at a time. */
#pragma once

#include "server/store/batch.h"
#include "server/store/instance_id.h"
#include "support/failure.h"

typedef struct Backend Backend;

/* Returns false, with a failure, to end a scan. */
typedef bool RecordVisitor(void *context, const char *key, Bytes value, Failure *failure);

struct Backend {
    /* Appends the value, or nothing if there is no such key. */
    bool (*read)(Backend *backend, Keyspace space, const char *key, Buffer *value,
                 Failure *failure);
    bool (*scan)(Backend *backend, Keyspace space, RecordVisitor *visit, void *context,
                 Failure *failure);

    /* All or nothing, whatever happens to the process. True means that it is durable. */
    bool (*write)(Backend *backend, const Batch *batch, Failure *failure);
    void (*close)(Backend *backend);

    /* A backend that processes share has this in place of `read`. It reads a key, and keeps it from
     * the others until a write ends the lease. Fails with `*holder` set, and no failure, while
     * another has it. */
    bool (*take)(Backend *backend, Keyspace space, const char *key, Buffer *value,
                 InstanceId *holder, Failure *failure);

    /* Optional. Does a little work that can wait, and returns whether there is more. */
    bool (*tidy)(Backend *backend);
    size_t value_bytes_max;
};
