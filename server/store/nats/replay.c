#include "server/store/nats/replay.h"

#include "protocol/message.h"

static bool replay_write(Replay *replay, uint64_t revision, Failure *failure) {
    FreshetValue changes;
    if (!value_unpack(&replay->decoder, buffer_bytes(&replay->whole), &changes, failure) ||
        changes.type != FRESHET_LIST)
        return false;
    for (size_t i = 0; i < changes.length; i++) {
        Items change = items_of(changes.as.items[i]);
        Space space = (Space)take_uint(&change, SPACES - 1);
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
