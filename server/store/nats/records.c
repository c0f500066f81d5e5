#include "server/store/nats/records.h"

#include "protocol/message.h"

#include <inttypes.h>

#define RECHECK_INTERVAL SECONDS(5)
#define PAUSE_AFTER_SILENCE SECONDS(60) /* A user may lack the permission to ask. */

enum {
    REQUEST_TIMEOUT_MS = 1000,
    REQUESTS_BEFORE_REPLAY = 32, /* A replay costs NATS a consumer. */
    ENTRIES_PER_STEP = 2048,
    RESERVES_PER_LIMIT = 64,
    RESERVE_BYTES_MAX = 8 << 20
};

bool records_open(Records *records, Nats *nats, Failure *failure) {
    *records = (Records){.nats = nats};
    for (Keyspace space = 0; space < SPACES; space++)
        if (!stream_open(&records->buckets[space], nats,
                         &(StreamOptions){.name = space_name(space)}, failure))
            return false;
    return true;
}

void records_close(Records *records) {
    for (Keyspace space = 0; space < SPACES; space++) stream_close(&records->buckets[space]);
    entry_free(&records->entry);
    decoder_free(&records->decoder);
    buffer_free(&records->packed);
}

static bool decode_entry(Records *records, LeasedRecord *record, Failure *failure) {
    Entry *entry = &records->entry;
    FreshetValue list;
    *record = (LeasedRecord){.revision = entry->revision, .stored_bytes = entry->value.size};
    if (!entry->value.size) return true;
    bool readable = value_unpack(&records->decoder, buffer_bytes(&entry->value), &list, failure);
    Items items = items_of(readable ? list : freshet_none());
    record->holder = take_uint(&items, INSTANCE_ID_MAX);
    record->journaled_at = take_uint(&items, INT64_MAX);
    record->value = take_bytes(&items);
    return !items.failed || fail(failure, "the record '%s' is damaged", buffer_text(&entry->key));
}

/* A lease leaves a record even for a name that was only tried, so an empty one is erased. A lifted
 * ban stays for other zones to see. */
static bool erase_if_unused(Records *records, Keyspace space, const LeasedRecord *record) {
    bool is_unused =
        record->revision && !record->holder && !record->value.size && space != SPACE_BANS;
    if (is_unused) stream_erase(&records->buckets[space], record->revision);
    return is_unused;
}

/* An unused record counts as erased already, so that contenders for it name the same revision. */
bool records_get(Records *records, Keyspace space, const char *key, LeasedRecord *record,
                 Failure *failure) {
    if (!stream_get(&records->buckets[space], key, &records->entry, failure) ||
        !decode_entry(records, record, failure))
        return false;
    if (erase_if_unused(records, space, record)) record->revision = 0;
    return true;
}

/* nats-server 2.9 checks an account's limit only after a put has replaced a key's value, and then
 * drops the new value as well. So whatever might pass the limit must not be tried. */
bool records_may_grow(Records *records, int64_t growth_bytes, int64_t reserves, Failure *failure) {
    Nats *nats = records->nats;
    records->is_exhausted = false;
    if (clock_now() < records->unlimited_until || !nats_is_connected(nats)) return true;
    jsAccountInfo *account = NULL;
    natsStatus status = js_GetAccountInfo(&account, nats->jetstream,
                                          &(jsOptions){.Wait = REQUEST_TIMEOUT_MS}, NULL);
    if (status && records->is_limited) return nats_fail(status, failure);
    int64_t limit = account ? account->Limits.MaxStore : 0;
    int64_t used = account ? (int64_t)account->Store : 0;
    jsAccountInfo_Destroy(account);
    records->is_limited = limit > 0;
    if (!records->is_limited) {
        records->unlimited_until = clock_now() + (status ? PAUSE_AFTER_SILENCE : RECHECK_INTERVAL);
        return true;
    }
    int64_t needed =
        growth_bytes * nats->copies + reserves * MIN(limit / RESERVES_PER_LIMIT, RESERVE_BYTES_MAX);
    records->is_exhausted = used + needed > limit;
    return !records->is_exhausted || fail(failure,
                                          "NATS: the account is full: it uses %" PRId64
                                          " of %" PRId64 " bytes, and needs %" PRId64 " more",
                                          used, limit, needed);
}

static bool has_vanished(Stream *bucket, const char *key) {
    Entry found = {0};
    bool is_gone = stream_get(bucket, key, &found, &(Failure){0}) && !found.revision;
    entry_free(&found);
    return is_gone;
}

Outcome records_put(Records *records, Keyspace space, const char *key, LeasedRecord *record,
                    Failure *failure) {
    Stream *bucket = &records->buckets[space];
    value_pack(&records->packed,
               FRESHET_LIST_OF(freshet_int((int64_t)record->holder),
                               freshet_int((int64_t)record->journaled_at),
                               freshet_bytes(record->value.data, record->value.size)),
               STRUCTS_AS_ARRAYS);
    int64_t growth_bytes = (int64_t)records->packed.size - (int64_t)record->stored_bytes;
    if (!records_may_grow(records, growth_bytes, 1, failure)) return OUTCOME_UNKNOWN;
    Outcome outcome = (record->is_uncontested ? stream_put : stream_contend)(
        bucket, key, buffer_bytes(&records->packed), &record->revision, failure);
    if (outcome == OUTCOME_DONE) {
        record->stored_bytes = records->packed.size;
        erase_if_unused(records, space, record);
    } else if (bucket->is_full && has_vanished(bucket, key)) {
        record->revision = record->stored_bytes = 0;
    }
    return outcome;
}

bool records_scan(Records *records, Keyspace space, uint64_t *revision, RecordVisitor *visit,
                  void *context, Failure *failure) {
    Entry *entry = &records->entry;
    for (LeasedRecord record;; *revision = entry->revision) {
        if (!stream_next(&records->buckets[space], NULL, *revision, entry, failure)) return false;
        if (!entry->revision) return true;
        if (!decode_entry(records, &record, failure) ||
            !visit(context, buffer_text(&entry->key), record.value, failure))
            return false;
    }
}

bool records_follow(Records *records, Keyspace space, uint64_t *revision, LeasedVisitor *visit,
                    void *context, bool *is_current, Failure *failure) {
    Stream *bucket = &records->buckets[space];
    Entry *entry = &records->entry;
    *is_current = false;
    for (int i = 0; i < ENTRIES_PER_STEP && !*is_current; i++) {
        if (bucket->replay || i >= REQUESTS_BEFORE_REPLAY) {
            if (!stream_replay_next(bucket, *revision, entry, failure)) return false;
            *is_current = entry->revision && !bucket->replay;
        } else {
            if (!stream_next(bucket, NULL, *revision, entry, failure)) return false;
            *is_current = !entry->revision;
        }
        if (!entry->revision) break;
        LeasedRecord record;
        *revision = entry->revision;
        if (!decode_entry(records, &record, failure) ||
            !visit(context, buffer_text(&entry->key), &record, failure))
            return false;
    }
    return true;
}
