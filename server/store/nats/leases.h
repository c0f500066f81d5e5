/* The keys that this process holds, with their committed values.
 *
 * A lease is the holder's id in the record, and has no time of its own. It ends when the holder
 * lets go, or when another process finds the holder silent and fences its journal. So a wrong clock
 * or a pause can cost a zone its life, but never lets two of them write one key.
 *
 * Any number of processes may recover a silent one's keys at once, or again. A login needs only its
 * own key, so that comes straight from the fenced journal. The other keys follow when there is
 * time, and the journal stays until they all have. */
#pragma once

#include "server/store/nats/journal.h"
#include "server/store/nats/records.h"

/* Called on the store's thread. */
typedef bool SilenceTest(void *context, InstanceId holder);

typedef struct Lease {
    Keyspace space;
    const char *key;
    uint64_t revision;
    size_t stored_bytes; /* What the record takes at that revision. */
    Buffer value;
    bool is_confirmed; /* The put that took it is known to have been stored. */
    bool stale;        /* Only the journal has the value. */
    bool ending;       /* The record may already be another's. */
} Lease;

typedef struct Recovery {
    InstanceId holder;
    Queue entries; /* Of its journal. Empty once that is trimmed. */
    Batch newest;
    size_t restored_count;
} Recovery;

typedef struct Leases {
    Journal *journal;
    Records *records;
    SilenceTest *is_silent;
    void *context;
    void *index;
    ARRAY(Recovery) recoveries; /* From the oldest. */
} Leases;

Lease *leases_find(const Leases *leases, Keyspace space, const char *key);

/* Reads a key without taking it. While a live process holds it, that one may have committed a newer
 * value. The value lasts until the next call. */
bool leases_peek(Leases *leases, Keyspace space, const char *key, Bytes *value, bool *is_held,
                 Failure *failure);

/* NULL after a failure, or with `*holder` set if a live process has it. With no `holder`, it takes
 * the key even then. */
Lease *leases_take(Leases *leases, Keyspace space, const char *key, InstanceId *holder,
                   Failure *failure);

/* Copies the value to the record. Either may free the lease; after a failure, call it again. */
bool leases_checkpoint(Leases *leases, Lease *lease, Failure *failure);
bool leases_end(Leases *leases, Lease *lease, Failure *failure);

/* Restores one record of a silent process. False if there is none, or after a failure. */
bool leases_recover_next(Leases *leases);
/* Ends them all as far as it can, and says whether it could. */
bool leases_close(Leases *leases);
