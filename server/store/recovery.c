#include "server/store/recovery.h"

#include "support/log.h"

#include <string.h>

enum {
    RESTORE_TRIES = 8
};

/* The batch keeps each key's newest value, behind the revision that committed it. */
static void collect(void *batch, uint64_t revision, Space space, const char *key, Bytes value) {
    Buffer dated = {0};
    buffer_append(&dated, &revision, sizeof revision);
    buffer_append(&dated, value.data, value.size);
    batch_put(batch, space, key, buffer_bytes(&dated));
    buffer_free(&dated);
}

static bool restore(Records *records, InstanceId holder, const Change *change, Failure *failure) {
    uint64_t committed_at;
    memcpy(&committed_at, change->value.data, sizeof committed_at);
    Bytes value = {change->value.data + sizeof committed_at,
                   change->value.size - sizeof committed_at};
    Outcome outcome = OUTCOME_OUTRUN;
    for (int i = 0; outcome == OUTCOME_OUTRUN && i < RESTORE_TRIES; i++) {
        LeasedRecord record;
        if (!records_get(records, change->space, change->key, &record, failure)) return false;
        /* The holder may have let the key go since, and may even have taken it again. */
        if (record.holder != holder || record.journaled_at >= committed_at) return true;
        outcome =
            records_put(records, change->space, change->key,
                        &(LeasedRecord){.revision = record.revision, .value = value}, failure);
    }
    return outcome == OUTCOME_DONE;
}

bool recover_from(InstanceId holder, Journal *journal, Records *records, Failure *failure) {
    Batch newest = {0};
    uint64_t fence;
    bool ok = journal_seize(journal, holder, collect, &newest, &fence, failure);
    for (size_t i = 0; ok && i < newest.changes.count; i++)
        ok = restore(records, holder, newest.changes.items[i], failure);
    if (ok && newest.changes.count)
        log_info("recovered %zu records of the silent instance %s", newest.changes.count,
                 instance_id_text(holder).text);
    if (ok) journal_trim(journal, holder, fence);
    batch_free(&newest);
    return ok;
}
