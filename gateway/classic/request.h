/* What a classic client's frame asks for. */
#pragma once

#include "gateway/browser/dialect.h"
#include "protocol/values/json.h"

enum {
    CLASSIC_FRAME_BYTES_MAX = 1024
};

typedef enum RequestType {
    REQUEST_MALFORMED,
    REQUEST_LOGIN, /* `value` is a name, or none for a generated one. */
    REQUEST_LOGIN_WITH_BAD_NAME,
    REQUEST_COMMAND
} RequestType;

typedef struct Request {
    RequestType type;
    TextCommand command;
    FreshetValue value;
} Request;

Request request_read(Incoming frame, Arena *arena);
