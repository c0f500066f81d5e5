#include "server/store/nats/leases.h"

#include <search.h>
#include <string.h>

enum {
    RACES_MAX = 8
};

static int compare(const void *first, const void *second) {
    const Lease *a = first, *b = second;
    return a->space != b->space ? (int)a->space - (int)b->space : strcmp(a->key, b->key);
}

Lease *leases_find(const Leases *leases, Space space, const char *key) {
    Lease **node = tfind(&(Lease){.space = space, .key = key}, &leases->index, compare);
    return node ? *node : NULL;
}

static Lease *remember(Leases *leases, Space space, const char *key, const LeasedRecord *record) {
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
static bool update_record(Leases *leases, Lease *lease, Failure *failure) {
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

bool leases_checkpoint(Leases *leases, Lease *lease, Failure *failure) {
    return !lease->stale || update_record(leases, lease, failure);
}

bool leases_end(Leases *leases, Lease *lease, Failure *failure) {
    lease->ending = true;
    return update_record(leases, lease, failure);
}

/* Reads a record that is up to date, unless a live process has it. */
static bool read_current(Leases *leases, Space space, const char *key, LeasedRecord *record,
                         bool *is_held, Failure *failure) {
    for (int i = 0; i < RACES_MAX; i++) {
        if (!records_get(leases->records, space, key, record, failure)) return false;
        InstanceId holder = record->holder;
        *is_held = holder && holder != leases->journal->own &&
                   !recoveries_update(leases->recoveries, space, key, record);
        if (!*is_held || !leases->is_silent(leases->context, holder)) return true;
        if (!recoveries_begin(leases->recoveries, holder, failure)) return false;
    }
    return true;
}

Lease *leases_take(Leases *leases, Space space, const char *key, InstanceId *holder,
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
    return ended;
}
