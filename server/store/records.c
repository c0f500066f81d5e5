#include "server/store/records.h"

#include "protocol/message.h"

bool records_open(Records *records, Nats *nats, Failure *failure) {
    *records = (Records){0};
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
    *record = (LeasedRecord){.revision = entry->revision};
    if (!entry->value.size) return true;
    bool readable = value_unpack(&records->decoder, buffer_bytes(&entry->value), &list, failure);
    Items items = items_of(readable ? list : freshet_none());
    record->holder = take_uint(&items, INSTANCE_ID_MAX);
    record->journaled_at = take_uint(&items, INT64_MAX);
    record->value = take_bytes(&items);
    return !items.failed || fail(failure, "the record '%s' is damaged", buffer_text(&entry->key));
}

/* Or every name that was ever tried would stay. A lifted ban stays for other zones to see. */
static bool erase_if_unused(Records *records, Space space, const LeasedRecord *record) {
    bool is_unused =
        record->revision && !record->holder && !record->value.size && space != SPACE_BANS;
    if (is_unused) stream_erase(&records->buckets[space], record->revision);
    return is_unused;
}

/* One that is about to be erased counts as erased, so that rivals for it name the same revision. */
bool records_get(Records *records, Space space, const char *key, LeasedRecord *record,
                 Failure *failure) {
    if (!stream_get(&records->buckets[space], key, &records->entry, failure) ||
        !decode_entry(records, record, failure))
        return false;
    if (erase_if_unused(records, space, record)) record->revision = 0;
    return true;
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
    Outcome outcome = (record->is_uncontested ? stream_put : stream_contend)(
        bucket, key, buffer_bytes(&records->packed), &record->revision, failure);
    if (outcome == OUTCOME_DONE) erase_if_unused(records, space, record);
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
