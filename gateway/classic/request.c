#include "gateway/classic/request.h"

#include "protocol/message.h"

#include <string.h>

static bool is_literally(Bytes json, const char *text) {
    return bytes_equal(json, text_bytes(text));
}

/* JSON can spell names that no string of ours can hold: with a NUL, or half a surrogate pair. */
static bool is_quoted(Bytes json) {
    return json.size >= 2 && json.data[0] == '"' && json.data[json.size - 1] == '"';
}

static RequestType read_login(Bytes json, Arena *arena, FreshetValue *name) {
    /* One existing client sends what JavaScript makes of a missing variable. */
    if (is_literally(json, "undefined")) return REQUEST_LOGIN;
    if (!json_read(json, arena, name, &(Failure){0}))
        return is_quoted(json) ? REQUEST_LOGIN_WITH_BAD_NAME : REQUEST_MALFORMED;
    bool is_null = name->type == FRESHET_NONE && json.size;
    return is_null || name->type == FRESHET_STRING ? REQUEST_LOGIN : REQUEST_LOGIN_WITH_BAD_NAME;
}

Request request_read(Incoming frame, Arena *arena) {
    Request request = {.type = REQUEST_MALFORMED};
    Failure unheard;
    if (frame.binary || frame.bytes.size > CLASSIC_FRAME_BYTES_MAX ||
        !text_command_split(frame.bytes, &request.command, &unheard))
        return request;
    if (message_for_op(request.command.op) == MESSAGE_LOGIN)
        request.type = read_login(request.command.json, arena, &request.value);
    else if (json_read(request.command.json, arena, &request.value, &unheard))
        request.type = REQUEST_COMMAND;
    return request;
}
