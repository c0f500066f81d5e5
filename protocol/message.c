#include "protocol/message.h"

#include "protocol/values/value.h"

#include <assert.h>
#include <string.h>

enum {
    FIXARRAY = 0x90,
    FIXARRAY_ITEMS_MAX = 15
};

static const char *const NAMES[] = {"challenge", "echo",     "schema", "watch",        "login",
                                    "welcome",   "refused",  "world",  "command",      "event",
                                    "blob",      "error",    "sight",  "input",        "leave",
                                    "close",     "sync",     "ack",    "announcement", "tls",
                                    "forwarded", "transfer", "probe",  "answer",       "unknown"};
static_assert(COUNT_OF(NAMES) == MESSAGE_UNKNOWN + 1, "every type has a name");

const char *message_name(MessageType type) {
    return NAMES[type];
}

MessageType message_for_op(const char *op) {
    static const MessageType reserved[] = {MESSAGE_ACK,   MESSAGE_INPUT, MESSAGE_SIGHT,
                                           MESSAGE_LOGIN, MESSAGE_WATCH, MESSAGE_LEAVE};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (!strcmp(op, NAMES[reserved[i]])) return reserved[i];
    return MESSAGE_COMMAND;
}

Items items_of(FreshetValue list) {
    if (list.type != FRESHET_LIST) return (Items){.failed = true};
    return (Items){.next = list.as.items, .left = list.length};
}

FreshetValue take_value(Items *items) {
    if (!items->left) return freshet_none();
    items->left--;
    return *items->next++;
}

static FreshetValue take_typed(Items *items, FreshetValue fallback) {
    FreshetValue value = take_value(items);
    if (value.type == fallback.type) return value;
    items->failed = true;
    return fallback;
}

uint64_t take_uint(Items *items, uint64_t max) {
    int64_t integer = take_typed(items, freshet_int(0)).as.integer;
    if (integer >= 0 && (uint64_t)integer <= max) return (uint64_t)integer;
    items->failed = true;
    return 0;
}

uint32_t take_u32(Items *items) {
    return (uint32_t)take_uint(items, UINT32_MAX);
}

const char *take_string(Items *items) {
    return take_typed(items, freshet_string("")).as.string;
}

Bytes take_bytes(Items *items) {
    return value_bytes(take_typed(items, freshet_bytes("", 0)));
}

MessageType message_peek(Bytes bytes) {
    bool type_shows = bytes.size >= 2 && (bytes.data[0] & ~FIXARRAY_ITEMS_MAX) == FIXARRAY;
    return type_shows ? MIN(bytes.data[1], MESSAGE_UNKNOWN) : MESSAGE_UNKNOWN;
}

bool message_decode(Decoder *decoder, Bytes bytes, Message *message, Failure *failure) {
    /* A command that cannot be read still has its place in the count. */
    *message = (Message){.type = message_peek(bytes)};
    size_t bytes_max = message->type == MESSAGE_SCHEMA  ? SCHEMA_BYTES_MAX
                       : message->type == MESSAGE_EVENT ? PLAYER_FIELD_MESSAGE_BYTES_MAX
                                                        : MESSAGE_BYTES_MAX;
    if (bytes.size > bytes_max)
        return fail(failure, "%zu bytes is more than %zu", bytes.size, bytes_max);

    FreshetValue value;
    if (!value_unpack(decoder, bytes, &value, failure)) return false;
    message->items = items_of(value);
    uint32_t type = take_u32(&message->items);
    if (message->items.failed) return fail(failure, "not an array that starts with a type");
    message->type = MIN(type, MESSAGE_UNKNOWN);
    return true;
}

Bytes message_encode(Buffer *out, MessageType type, FreshetValue items, StructForm form) {
    FreshetValue all[FIXARRAY_ITEMS_MAX] = {freshet_int(type)};
    /* No message has this many items, and readers ignore extra ones. */
    size_t count = items.type == FRESHET_LIST ? MIN(items.length, COUNT_OF(all) - 1) : 0;
    for (size_t i = 0; i < count; i++) all[i + 1] = items.as.items[i];
    return value_pack(out, freshet_list(all, count + 1), form);
}
