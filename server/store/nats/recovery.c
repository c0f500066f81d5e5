#include "server/store/nats/recovery.h"

#include "support/log.h"

#include <string.h>

enum {
    RECOVERIES_MAX = 64 /* One that is dropped begins again when a key of it is wanted. */
};

/* The batch keeps each key's newest value, behind the revision that committed it. */
static void collect(void *batch, uint64_t revision, Space space, const char *key, Bytes value) {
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

bool recoveries_begin(Recoveries *recoveries, InstanceId holder, Failure *failure) {
    Recovery recovery = {.holder = holder};
    if (!journal_recover(recoveries->journal, holder, collect, &recovery.newest, &recovery.entries,
                         failure)) {
        recovery_free(&recovery);
        return false;
    }
    if (recovery.newest.changes.count)
        log_info("recovering %zu records of the silent instance %s", recovery.newest.changes.count,
                 instance_id_text(holder).text);
    if (recoveries->list.count == RECOVERIES_MAX) {
        Recovery *oldest = recoveries->list.items;
        recovery_free(oldest);
        memmove(oldest, oldest + 1, --recoveries->list.count * sizeof *oldest);
    }
    ARRAY_PUSH(recoveries->list, recovery);
    return true;
}

bool recoveries_update(const Recoveries *recoveries, Space space, const char *key,
                       LeasedRecord *record) {
    for (size_t i = 0; i < recoveries->list.count; i++) {
        const Recovery *recovery = &recoveries->list.items[i];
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

bool recoveries_advance(Recoveries *recoveries) {
    for (size_t i = 0; i < recoveries->list.count; i++) {
        Recovery *recovery = &recoveries->list.items[i];
        if (recovery->restored_count < recovery->newest.changes.count) {
            Outcome outcome = restore(recoveries->records, recovery->holder,
                                      recovery->newest.changes.items[recovery->restored_count]);
            recovery->restored_count += outcome == OUTCOME_DONE;
            return outcome != OUTCOME_UNKNOWN;
        }
        if (!recovery->entries.count) continue;
        journal_trim_recovered(recoveries->journal, &recovery->entries);
        batch_free(&recovery->newest);
        return true;
    }
    return false;
}

void recoveries_free(Recoveries *recoveries) {
    for (size_t i = 0; i < recoveries->list.count; i++) recovery_free(&recoveries->list.items[i]);
    free(recoveries->list.items);
}
