#include "server/store/nats/leases.h"
#include "support/log.h"

#include <search.h>
#include <string.h>

enum {
    RACES_MAX = 8,
    RECOVERIES_MAX = 64 /* One that is dropped begins again when a key of it is wanted. */
};

static int compare(const void *first, const void *second) {
    const Lease *a = first, *b = second;
    return a->space != b->space ? (int)a->space - (int)b->space : strcmp(a->key, b->key);
}

Lease *leases_find(const Leases *leases, Keyspace space, const char *key) {
    Lease **node = tfind(&(Lease){.space = space, .key = key}, &leases->index, compare);
    return node ? *node : NULL;
}

static Lease *remember(Leases *leases, Keyspace space, const char *key,
                       const LeasedRecord *record) {
    Lease *lease = NEW(Lease);
    *lease = (Lease){.space = space,
                     .key = copy_string(key),
                     .revision = record->revision,
                     .stored_bytes = record->stored_bytes};
    buffer_append(&lease->value, record->value.data, record->value.size);
    if (!tsearch(lease, &leases->index, compare)) abort(); /* Out of memory. */
    return lease;
}

static void forget(Leases *leases, Lease *lease) {
    tdelete(lease, &leases->index, compare);
    buffer_free(&lease->value);
    free((char *)lease->key);
    free(lease);
}

static Outcome put_record(Leases *leases, Lease *lease, Failure *failure) {
    LeasedRecord record = {.revision = lease->revision,
                           .stored_bytes = lease->stored_bytes,
                           .holder = lease->ending ? 0 : leases->journal->own,
                           .journaled_at = leases->journal->confirmed,
                           .value = buffer_bytes(&lease->value),
                           .is_uncontested = lease->is_confirmed && lease->space != SPACE_GAME};
    Outcome outcome = records_put(leases->records, lease->space, lease->key, &record, failure);
    lease->revision = record.revision;
    lease->stored_bytes = record.stored_bytes;
    if (outcome != OUTCOME_DONE) return outcome;
    lease->is_confirmed = true;
    lease->stale = false;
    return outcome;
}

/* Another revision is either an own put that seemed to fail, or the end of the lease. */
bool leases_checkpoint(Leases *leases, Lease *lease, Failure *failure) {
    for (int i = 0; i < RACES_MAX; i++) {
        Outcome outcome = put_record(leases, lease, failure);
        LeasedRecord found = {0};
        if (outcome == OUTCOME_DONE && !lease->ending) return true;
        if (outcome == OUTCOME_UNKNOWN ||
            (outcome == OUTCOME_CONFLICT &&
             !records_get(leases->records, lease->space, lease->key, &found, failure)))
            return false;
        if (found.revision && found.revision <= lease->revision) continue; /* A lagging server. */
        if (found.holder != leases->journal->own) {
            forget(leases, lease);
            return true;
        }
        lease->revision = found.revision;
        lease->stored_bytes = found.stored_bytes;
    }
    return false;
}

bool leases_end(Leases *leases, Lease *lease, Failure *failure) {
    lease->ending = true;
    return leases_checkpoint(leases, lease, failure);
}

/* The batch keeps each key's newest value, behind the revision that committed it. */
static void collect(void *batch, uint64_t revision, Keyspace space, const char *key, Bytes value) {
    Buffer dated = {0};
    buffer_append(&dated, &revision, sizeof revision);
    buffer_append(&dated, value.data, value.size);
    batch_put(batch, space, key, buffer_bytes(&dated));
    buffer_free(&dated);
}

/* The holder may have let the key go since that change, and may even have taken it again. */
static bool apply(const Change *change, LeasedRecord *record) {
    uint64_t committed_at;
    memcpy(&committed_at, change->value.data, sizeof committed_at);
    if (record->journaled_at >= committed_at) return false;
    record->value =
        (Bytes){change->value.data + sizeof committed_at, change->value.size - sizeof committed_at};
    return true;
}

static void recovery_free(Recovery *recovery) {
    batch_free(&recovery->newest);
    queue_free(&recovery->entries);
}

/* Afterwards the holder can commit nothing. */
static bool begin_recovery(Leases *leases, InstanceId holder, Failure *failure) {
    Recovery recovery = {.holder = holder};
    if (!journal_recover(leases->journal, holder, collect, &recovery.newest, &recovery.entries,
                         failure)) {
        recovery_free(&recovery);
        return false;
    }
    if (recovery.newest.changes.count)
        log_info("recovering %zu records of the silent instance %s", recovery.newest.changes.count,
                 instance_id_text(holder).text);
    if (leases->recoveries.count == RECOVERIES_MAX) {
        Recovery *oldest = leases->recoveries.items;
        recovery_free(oldest);
        memmove(oldest, oldest + 1, --leases->recoveries.count * sizeof *oldest);
    }
    ARRAY_PUSH(leases->recoveries, recovery);
    return true;
}

/* False unless the record's holder is being recovered. Gives it the last value committed. */
static bool update_from_recovery(const Leases *leases, Keyspace space, const char *key,
                                 LeasedRecord *record) {
    for (size_t i = 0; i < leases->recoveries.count; i++) {
        const Recovery *recovery = &leases->recoveries.items[i];
        if (recovery->holder != record->holder) continue;
        const Change *change = batch_find(&recovery->newest, space, key);
        if (change) apply(change, record);
        return true;
    }
    return false;
}

static Outcome restore(Records *records, InstanceId holder, const Change *change) {
    LeasedRecord record;
    Failure failure;
    if (!records_get(records, change->space, change->key, &record, &failure))
        return OUTCOME_UNKNOWN;
    if (record.holder != holder || !apply(change, &record)) return OUTCOME_DONE;
    record.holder = 0;
    return records_put(records, change->space, change->key, &record, &failure);
}

bool leases_recover_next(Leases *leases) {
    for (size_t i = 0; i < leases->recoveries.count; i++) {
        Recovery *recovery = &leases->recoveries.items[i];
        if (recovery->restored_count < recovery->newest.changes.count) {
            Outcome outcome = restore(leases->records, recovery->holder,
                                      recovery->newest.changes.items[recovery->restored_count]);
            recovery->restored_count += outcome == OUTCOME_DONE;
            return outcome != OUTCOME_UNKNOWN;
        }
        if (!recovery->entries.count) continue;
        while (recovery->entries.count)
            queue_push(&leases->journal->obsolete, queue_pop(&recovery->entries));
        recovery_free(recovery);
        return true;
    }
    return false;
}

/* Reads a record that is up to date, unless a live process has it. */
static bool read_current(Leases *leases, Keyspace space, const char *key, LeasedRecord *record,
                         bool *is_held, Failure *failure) {
    for (int i = 0; i < RACES_MAX; i++) {
        if (!records_get(leases->records, space, key, record, failure)) return false;
        InstanceId holder = record->holder;
        *is_held = holder && holder != leases->journal->own &&
                   !update_from_recovery(leases, space, key, record);
        if (!*is_held || !leases->is_silent(leases->context, holder)) return true;
        if (!begin_recovery(leases, holder, failure)) return false;
    }
    return true;
}

bool leases_peek(Leases *leases, Keyspace space, const char *key, Bytes *value, bool *is_held,
                 Failure *failure) {
    const Lease *lease = leases_find(leases, space, key);
    LeasedRecord record = {0};
    *is_held = false;
    if (lease && lease->is_confirmed)
        record.value = buffer_bytes(&lease->value);
    else if (!read_current(leases, space, key, &record, is_held, failure))
        return false;
    *value = record.value;
    return true;
}

Lease *leases_take(Leases *leases, Keyspace space, const char *key, InstanceId *holder,
                   Failure *failure) {
    Lease *lease = leases_find(leases, space, key);
    if (lease && !lease->ending) return lease;
    if (lease && !leases_end(leases, lease, failure)) return NULL;
    for (int i = 0; i < RACES_MAX; i++) {
        LeasedRecord record;
        bool is_held;
        if (!read_current(leases, space, key, &record, &is_held, failure)) return NULL;
        if (is_held && holder) {
            *holder = record.holder;
            return NULL;
        }
        lease = remember(leases, space, key, &record);
        Outcome outcome = put_record(leases, lease, failure);
        if (outcome == OUTCOME_DONE) return lease;
        if (outcome == OUTCOME_UNKNOWN) {
            lease->ending = true;
            return NULL;
        }
        forget(leases, lease);
    }
    return NULL;
}

bool leases_close(Leases *leases) {
    bool ended = !leases->journal->fenced;
    while (leases->index) {
        Lease *lease = *(Lease **)leases->index; /* A node starts with its item. */
        ended = ended && leases_end(leases, lease, &(Failure){0});
        if (!ended) forget(leases, lease);
    }
    for (size_t i = 0; i < leases->recoveries.count; i++)
        recovery_free(&leases->recoveries.items[i]);
    free(leases->recoveries.items);
    return ended;
}
