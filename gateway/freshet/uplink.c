#include "gateway/freshet/uplink.h"

#include "protocol/sync/ack.h"
#include "protocol/values/json.h"
#include "protocol/values/value.h"

static size_t size_limit_bytes(MessageType type, size_t packet_bytes_max) {
    if (type == MESSAGE_ACK || type == MESSAGE_INPUT) return packet_bytes_max;
    return type == MESSAGE_COMMAND ? COMMAND_BYTES_MAX : MESSAGE_BYTES_MAX;
}

/* The server is silent about a malformed packet, so the browser's author hears of it here. */
static bool has_right_items(const Translation *translation, Items items) {
    if (translation->type == MESSAGE_ACK) return ack_decode(items, &(Ack){0});
    if (translation->type == MESSAGE_SIGHT) return sight_decode(items, &(Sight){0});
    if (translation->type != MESSAGE_INPUT) return true;
    take_u32(&items); /* Its number. */
    take_u32(&items); /* Commands sent before it. */
    return !items.failed;
}

static Bytes encode(Buffer *out, MessageType type, const char *op, FreshetValue value,
                    bool is_call) {
    /* A browser's objects have keys in any order, so they stay maps. */
    FreshetValue command[] = {freshet_string(op), value, freshet_bool(true)};
    switch (type) {
    case MESSAGE_COMMAND:
        return message_encode(out, type, freshet_list(command, 2 + is_call), STRUCTS_AS_MAPS);
    case MESSAGE_LOGIN: return message_encode(out, type, FRESHET_LIST_OF(value), STRUCTS_AS_MAPS);
    default: return message_encode(out, type, value, STRUCTS_AS_MAPS);
    }
}

static bool translate_json(const TextCommand *command, size_t packet_bytes_max,
                           SharedScratch *shared, Translation *translation, Failure *failure) {
    FreshetValue value;
    arena_clear(&shared->arena);
    if (!json_read(command->json, &shared->arena, &value, failure)) return false;
    if (!has_right_items(translation, items_of(value)))
        return fail(failure, "not the array that the protocol describes");
    translation->is_proper_login = translation->type == MESSAGE_LOGIN &&
                                   (value.type == FRESHET_STRING || value.type == FRESHET_STRUCT);
    translation->resumes = value_find(value, "resume").type == FRESHET_STRING;
    translation->message =
        encode(&shared->message, translation->type, command->op, value, translation->is_call);
    size_t limit_bytes = size_limit_bytes(translation->type, packet_bytes_max);
    return translation->message.size <= limit_bytes ||
           fail(failure, "more than %zu bytes as msgpack", limit_bytes);
}

bool uplink_translate(Incoming frame, size_t packet_bytes_max, SharedScratch *shared,
                      Translation *translation, Failure *failure) {
    TextCommand command;
    bool is_call = frame.bytes.size && frame.bytes.data[0] == '|';
    Bytes text = is_call ? (Bytes){frame.bytes.data + 1, frame.bytes.size - 1} : frame.bytes;
    bool has_op = text_command_split(text, &command, failure);
    *translation =
        (Translation){.type = has_op && !is_call ? message_for_op(command.op) : MESSAGE_COMMAND,
                      .is_call = is_call};
    if (frame.binary) return fail(failure, "expected a text frame, not a binary one");
    if (frame.bytes.size > UPLINK_FRAME_BYTES_MAX)
        return fail(failure, "a frame may be %d bytes at most", UPLINK_FRAME_BYTES_MAX);
    if (!has_op) return false;
    return translate_json(&command, packet_bytes_max, shared, translation, failure) ||
           fail_within(failure, command.op);
}
