/* An entity's fields as bits. In the fields of a record, and in the items of a list field, a value
 * of FRESHET_NONE is one that is left out because it has not changed. */
#pragma once

#include "protocol/values/bits.h"
#include "support/arena.h"

#include <freshet/schema.h>

enum {
    ENTITY_ID_ORDER = 7
};

/* `values` has one conformed value for each field, and `sizes_bits` gets what each has taken. */
void fields_write(BitWriter *writer, const FreshetField *fields, const FreshetValue *values,
                  uint16_t *sizes_bits);
const FreshetValue *fields_read(BitReader *reader, const FreshetField *fields, Arena *arena);

/* One whole, conformed value, such as an event's. */
void field_write(BitWriter *writer, const FreshetField *field, FreshetValue value);
FreshetValue field_read(BitReader *reader, const FreshetField *field, Arena *arena);

/* A double, because nested lists can multiply beyond any integer. */
double fields_bits_max(const FreshetField *fields);
double field_bits_max(const FreshetField *field);
