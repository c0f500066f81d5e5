#pragma once

#include "support/arena.h"
#include "support/buffer.h"

#include <stdbool.h>

/* UTF-8 without NUL: what every string on the wire must be. */
bool text_is_valid(Bytes text);

/* Lower case. `text` has room for twice the bytes and a NUL. */
void hex_write(Bytes bytes, char *text);

void base64_append(Buffer *out, Bytes bytes);
bool base64_decode(Bytes text, Arena *arena, Bytes *bytes);
