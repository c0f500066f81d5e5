/* The buckets of a cluster's store, one for each space. A record and its lease are one value,
 * [holder, journal revision, bytes], so a single revision check guards both. */
#pragma once

#include "protocol/values/pack.h"
#include "server/store/backend.h"
#include "server/store/nats/stream.h"

enum {
    RECORD_VALUE_BYTES_MAX = 1000000 /* Leaves room in NATS_PAYLOAD_BYTES for the rest. */
};

typedef struct LeasedRecord {
    uint64_t revision;
    InstanceId holder;
    uint64_t journaled_at; /* The holder's journal has nothing newer up to this revision. */
    Bytes value;
    size_t stored_bytes; /* What that revision takes. */
    bool is_uncontested; /* For a put: another at the same moment is very unlikely. */
} LeasedRecord;

typedef struct Records {
    Nats *nats;
    Stream buckets[SPACES];
    bool is_limited, is_exhausted; /* The account's room on disk, as of the last question. */
    Micros unlimited_until;
    Entry entry;
    Decoder decoder;
    Buffer packed;
} Records;

/* Close them after a failure too. */
bool records_open(Records *records, Nats *nats, Failure *failure);
void records_close(Records *records);

/* A record that does not exist is zero. Its value lasts until the next get or scan. */
bool records_get(Records *records, Keyspace space, const char *key, LeasedRecord *record,
                 Failure *failure);

/* Whether the account may grow by so much. It keeps so many reserves, each a small share of the
 * limit, for what others store meanwhile. */
bool records_may_grow(Records *records, int64_t growth_bytes, int64_t reserves, Failure *failure);
/* Stores it if its revision is still the key's, and updates that. It becomes 0 after a failure that
 * has cost the key its old value. */
Outcome records_put(Records *records, Keyspace space, const char *key, LeasedRecord *record,
                    Failure *failure);

/* Visits what has changed after `*revision`, emptied keys too, and moves that on. */
bool records_scan(Records *records, Keyspace space, uint64_t *revision, RecordVisitor *visit,
                  void *context, Failure *failure);

typedef bool LeasedVisitor(void *context, const char *key, const LeasedRecord *record,
                           Failure *failure);

/* The same in a short step, which says whether it has reached the present. */
bool records_follow(Records *records, Keyspace space, uint64_t *revision, LeasedVisitor *visit,
                    void *context, bool *is_current, Failure *failure);
