/* The keys that this process holds, with their committed values.
 *
 * A lease is the holder's id in the record, and has no time of its own. It ends when the holder
 * lets go, or when another process finds the holder silent and fences its journal. So a wrong clock
 * or a pause can cost a zone its life, but never lets two of them write one key. */
#pragma once

#include "server/store/nats/recovery.h"

/* Called on the store's thread. */
typedef bool SilenceTest(void *context, InstanceId holder);

typedef struct Lease {
    Space space;
    const char *key;
    uint64_t revision;
    size_t stored_bytes; /* What the record takes at that revision. */
    Buffer value;
    bool is_confirmed; /* The put that took it is known to have been stored. */
    bool stale;        /* Only the journal has the value. */
    bool ending;       /* The record may already be another's. */
} Lease;

typedef struct Leases {
    Journal *journal;
    Records *records;
    Recoveries *recoveries;
    SilenceTest *is_silent;
    void *context;
    void *index;
} Leases;

Lease *leases_find(const Leases *leases, Space space, const char *key);

/* NULL after a failure, or with `*holder` set if a live process has it. With no `holder`, it takes
 * the key even then. */
Lease *leases_take(Leases *leases, Space space, const char *key, InstanceId *holder,
                   Failure *failure);

/* Copies the value to the record. Either may free the lease; after a failure, call it again. */
bool leases_checkpoint(Leases *leases, Lease *lease, Failure *failure);
bool leases_end(Leases *leases, Lease *lease, Failure *failure);

/* Ends them all as far as it can, and says whether it could. */
bool leases_close(Leases *leases);
