#include "server/store/nats/journal.h"
#include "protocol/message.h"
#include "protocol/values/value.h"

#include <string.h>

#define TEXT_FENCED "another zone has taken over this one's characters"

enum {
    PART_BYTES = 256 << 10,
    APPEND_TRIES = 8
};

static void push_revision(Queue *queue, uint64_t revision) {
    queue_push(queue, (Bytes){(const uint8_t *)&revision, sizeof revision});
}

static uint64_t front_revision(const Queue *queue) {
    uint64_t revision;
    memcpy(&revision, queue_front(queue).data, sizeof revision);
    return revision;
}

static void advance_to(Journal *journal, uint64_t revision) {
    if (revision <= journal->revision) return;
    journal->revision = revision;
    push_revision(&journal->entries, revision);
}

/* Also finds an append that was stored although it seemed to fail. */
static bool check_newest(Journal *journal, Failure *failure) {
    Entry newest = {0};
    bool ok = stream_get(&journal->stream, instance_id_text(journal->own).text, &newest, failure);
    journal->fenced = ok && newest.revision && !newest.value.size;
    if (ok && !journal->fenced) advance_to(journal, newest.revision);
    if (ok && !newest.revision) ok = fail(failure, "NATS has lost this zone's journal");
    entry_free(&newest);
    return ok && (!journal->fenced || fail(failure, TEXT_FENCED));
}

static bool append_part(Journal *journal, size_t part, size_t parts, Bytes bytes,
                        Failure *failure) {
    Buffer entry = {0};
    value_pack(&entry,
               FRESHET_LIST_OF(freshet_int((int64_t)part), freshet_int((int64_t)parts),
                               freshet_bytes(bytes.data, bytes.size)),
               STRUCTS_AS_ARRAYS);
    Outcome outcome;
    int tries = 0;
    do {
        uint64_t revision = journal->revision;
        outcome = stream_put(&journal->stream, instance_id_text(journal->own).text,
                             buffer_bytes(&entry), &revision, failure);
        advance_to(journal, revision);
    } while (outcome == OUTCOME_CONFLICT && check_newest(journal, failure) &&
             ++tries < APPEND_TRIES);
    journal->appended_bytes += entry.size;
    buffer_free(&entry);
    return outcome == OUTCOME_DONE;
}

static bool append_parts(Journal *journal, FreshetValue changes, Failure *failure) {
    Buffer whole = {0};
    value_pack(&whole, changes, STRUCTS_AS_ARRAYS);
    size_t parts = (whole.size + PART_BYTES - 1) / PART_BYTES;
    bool ok = true;
    for (size_t part = 0, at = 0; ok && part < parts; part++, at += PART_BYTES)
        ok = append_part(journal, part, parts,
                         (Bytes){whole.data + at, MIN(PART_BYTES, whole.size - at)}, failure);
    buffer_free(&whole);
    if (ok) journal->confirmed = journal->revision;
    return ok;
}

bool journal_open(Journal *journal, Nats *nats, InstanceId own, Failure *failure) {
    *journal = (Journal){.own = own};
    return stream_open(&journal->stream, nats, &(StreamOptions){"journal", STREAM_LOG, 0}, failure);
}

bool journal_begin(Journal *journal, Failure *failure) {
    return append_parts(journal, freshet_list(NULL, 0), failure);
}

void journal_close(Journal *journal) {
    stream_close(&journal->stream);
    queue_free(&journal->entries);
    queue_free(&journal->obsolete);
}

bool journal_append(Journal *journal, const Batch *batch, Failure *failure) {
    if (journal->fenced) return fail(failure, TEXT_FENCED);
    Arena arena = {0};
    FreshetValue *changes = arena_allocate(&arena, batch->changes.count, sizeof *changes);
    size_t count = 0;
    for (size_t i = 0; i < batch->changes.count; i++) {
        const Change *change = batch->changes.items[i];
        if (!is_journaled(change)) continue;
        changes[count++] = value_copy(
            &arena, FRESHET_LIST_OF(freshet_int(change->space), freshet_string(change->key),
                                    freshet_bytes(change->value.data, change->value.size)));
    }
    bool ok = count ? append_parts(journal, freshet_list(changes, count), failure)
                    : check_newest(journal, failure);
    arena_free(&arena);
    return ok;
}

void journal_trim(Journal *journal, uint64_t before) {
    while (journal->entries.count && front_revision(&journal->entries) < before)
        queue_push(&journal->obsolete, queue_pop(&journal->entries));
}

bool journal_sweep(Journal *journal) {
    Queue *obsolete = &journal->obsolete;
    if (!obsolete->count || !stream_erase(&journal->stream, front_revision(obsolete))) return false;
    queue_pop(obsolete);
    return true;
}

static bool replay_write(Replay *replay, uint64_t revision, Failure *failure) {
    FreshetValue changes;
    if (!value_unpack(&replay->decoder, buffer_bytes(&replay->whole), &changes, failure) ||
        changes.type != FRESHET_LIST)
        return false;
    for (size_t i = 0; i < changes.length; i++) {
        Items change = items_of(changes.as.items[i]);
        Keyspace space = (Keyspace)take_uint(&change, SPACES - 1);
        const char *key = take_string(&change);
        Bytes value = take_bytes(&change);
        if (change.failed) return false;
        replay->visit(replay->context, revision, space, key, value);
    }
    return true;
}

/* A write that lacks a part was either never committed, or is being erased. */
bool replay_entry(Replay *replay, const Entry *entry, Failure *failure) {
    FreshetValue list;
    if (!value_unpack(&replay->decoder, buffer_bytes(&entry->value), &list, failure)) return false;
    Items items = items_of(list);
    uint64_t part = take_u32(&items), parts = take_u32(&items);
    Bytes bytes = take_bytes(&items);
    if (items.failed) return false;
    if (!part && replay->on_first_part) replay->on_first_part(replay->context);
    if (!part) replay->whole.size = replay->next_part = 0;
    if (part != replay->next_part) {
        replay->next_part = 0;
        return true;
    }
    buffer_append(&replay->whole, bytes.data, bytes.size);
    if (++replay->next_part < parts) return true;
    replay->next_part = 0;
    return replay_write(replay, entry->revision, failure);
}

void replay_free(Replay *replay) {
    decoder_free(&replay->decoder);
    buffer_free(&replay->whole);
}

/* It names a revision too, or an append that is under way could land behind it. */
static bool put_fence(Stream *stream, const char *key, Entry *newest, Failure *failure) {
    Outcome outcome = OUTCOME_CONFLICT;
    for (int i = 0; outcome == OUTCOME_CONFLICT && i < APPEND_TRIES; i++) {
        if (!stream_get(stream, key, newest, failure)) return false;
        if (newest->revision && !newest->value.size) return true;
        outcome = stream_contend(stream, key, (Bytes){0}, &newest->revision, failure);
    }
    return outcome == OUTCOME_DONE;
}

bool journal_recover(Journal *journal, InstanceId holder, ChangeVisitor *visit, void *context,
                     Queue *entries, Failure *failure) {
    InstanceIdText key = instance_id_text(holder);
    Replay replay = {.visit = visit, .context = context};
    Entry entry = {0};
    bool ok = put_fence(&journal->stream, key.text, &entry, failure);
    uint64_t fence = entry.revision;
    for (uint64_t after = 0; ok && after < fence; after = entry.revision) {
        ok = stream_next(&journal->stream, key.text, after, &entry, failure) &&
             (entry.revision || fail(failure, "NATS: a server lags behind"));
        if (ok && entry.value.size && !replay_entry(&replay, &entry, failure))
            ok = fail(failure, "the journal %s is damaged", key.text);
        if (ok && entry.revision < fence) push_revision(entries, entry.revision);
    }
    entry_free(&entry);
    replay_free(&replay);
    return ok;
}
