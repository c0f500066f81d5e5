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

    /* Visits so many records at most, in the order of their keys' bytes, from the key `from` on. */
    bool (*list)(Backend *backend, Keyspace space, const char *from, size_t count,
                 RecordVisitor *visit, void *context, Failure *failure);

    /* A backend that processes share has the next two in place of `list`. This one visits some of
     * what has changed after `*revision`, moves that on, and says whether it has reached the
     * present. It may miss that a key was removed. */
    bool (*follow)(Backend *backend, Keyspace space, uint64_t *revision, RecordVisitor *visit,
                   void *context, bool *is_current, Failure *failure);

    /* Reads a key, and keeps it from the others until a write ends the lease. Fails with `*holder`
     * set, and no failure, while another has it. */
    bool (*take)(Backend *backend, Keyspace space, const char *key, Buffer *value,
                 InstanceId *holder, Failure *failure);

    /* Optional. Does a little work that can wait, and returns whether there is more. */
    bool (*tidy)(Backend *backend);
    size_t value_bytes_max;
};
