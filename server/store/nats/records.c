#include "server/store/nats/records.h"

#include "protocol/message.h"

bool records_open(Records *records, Nats *nats, Failure *failure) {
    *records = (Records){.quota.nats = nats};
    for (Space space = 0; space < SPACES; space++)
        if (!stream_open(&records->buckets[space], nats,
                         &(StreamOptions){.name = space_name(space)}, failure))
            return false;
    return true;
}

void records_close(Records *records) {
    for (Space space = 0; space < SPACES; space++) stream_close(&records->buckets[space]);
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
static bool erase_if_unused(Records *records, Space space, const LeasedRecord *record) {
    bool is_unused =
        record->revision && !record->holder && !record->value.size && space != SPACE_BANS;
    if (is_unused) stream_erase(&records->buckets[space], record->revision);
    return is_unused;
}

/* An unused record counts as erased already, so that contenders for it name the same revision. */
bool records_get(Records *records, Space space, const char *key, LeasedRecord *record,
                 Failure *failure) {
    if (!stream_get(&records->buckets[space], key, &records->entry, failure) ||
        !decode_entry(records, record, failure))
        return false;
    if (erase_if_unused(records, space, record)) record->revision = 0;
    return true;
}

static bool has_vanished(Stream *bucket, const char *key) {
    Entry found = {0};
    bool is_gone = stream_get(bucket, key, &found, &(Failure){0}) && !found.revision;
    entry_free(&found);
    return is_gone;
}

Outcome records_put(Records *records, Space space, const char *key, LeasedRecord *record,
                    Failure *failure) {
    Stream *bucket = &records->buckets[space];
    records->packed.size = 0;
    value_pack(&records->packed,
               FRESHET_LIST_OF(freshet_int((int64_t)record->holder),
                               freshet_int((int64_t)record->journaled_at),
                               freshet_bytes(record->value.data, record->value.size)),
               STRUCTS_AS_ARRAYS);
    int64_t growth_bytes = (int64_t)records->packed.size - (int64_t)record->stored_bytes;
    if (!quota_allows(&records->quota, growth_bytes, 1, failure)) return OUTCOME_UNKNOWN;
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

bool records_scan(Records *records, Space space, uint64_t *revision, RecordVisitor *visit,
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
