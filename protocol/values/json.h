/* Values to and from JSON. jansson reads it. We print it ourselves, which is fifty times faster. */
#pragma once

#include "protocol/values/value.h"
#include "support/arena.h"
#include "support/buffer.h"
#include "support/failure.h"

#include <freshet/value.h>

/* Strict: refuses duplicate keys, bad UTF-8, overflow and trailing text. Blank text is none. */
bool json_read(Bytes text, Arena *arena, FreshetValue *value, Failure *failure);

/* The text form of a command, `op|json`. Without a bar, the JSON is empty. */
typedef struct TextCommand {
    char op[OP_BYTES_MAX + 1];
    Bytes json;
} TextCommand;

bool text_command_split(Bytes text, TextCommand *command, Failure *failure);

/* A struct whose members have names becomes an object, and bytes become base64. */
void json_write(Buffer *out, FreshetValue value);
void json_write_int(Buffer *out, int64_t integer);
void json_write_string(Buffer *out, Bytes text);
