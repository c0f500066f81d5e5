/* Values to and from msgpack. Arrays become lists and maps become structs. */
#pragma once

#include "support/arena.h"
#include "support/buffer.h"
#include "support/failure.h"

#include <freshet/value.h>

/* Names cost bytes, and can be left out when the reader has the schema. */
typedef enum StructForm {
    STRUCTS_AS_ARRAYS,
    STRUCTS_AS_MAPS,
    STRUCTS_AS_STORED /* As maps, and a whole number does not turn into an integer. */
} StructForm;

/* Replaces the contents of `out`, and returns them. */
Bytes value_pack(Buffer *out, FreshetValue value, StructForm form);

/* Reusable memory for decoded values. Zero is ready to use. */
typedef struct Decoder {
    struct msgpack_zone *zone;
    Arena arena;
} Decoder;

/* Safe on untrusted bytes. The value lasts until the decoder is used again. */
bool value_unpack(Decoder *decoder, Bytes bytes, FreshetValue *value, Failure *failure);
void decoder_free(Decoder *decoder);
