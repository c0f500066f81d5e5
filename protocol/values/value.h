#pragma once

#include "support/arena.h"
#include "support/buffer.h"

#include <freshet/value.h>

enum {
    NESTING_MAX = 16,
    OP_BYTES_MAX = 64
};

/* JavaScript's numbers are exact up to here. */
#define SAFE_INTEGER_MAX ((INT64_C(1) << 53) - 1)

/* Bits of FreshetValue.marks. */
enum {
    MARK_NAME_INHERITED = 1, /* The name says where the value came from, not where it should go. */
    MARK_GOES_BY_NAME = 2    /* A whole struct of ours, whose members' names mean what they say. */
};

static inline FreshetValue value_from(const char *name, FreshetValue value) {
    value.name = name;
    value.marks |= MARK_NAME_INHERITED;
    return value;
}

/* A struct that a game or a client may be handed. Its members have their names already. */
FreshetValue value_struct(FreshetValue *members, size_t count);

static inline bool value_has_items(FreshetValue value) {
    return value.type == FRESHET_LIST || value.type == FRESHET_STRUCT;
}

/* NULL unless it is one. */
static inline const char *value_string(FreshetValue value) {
    return value.type == FRESHET_STRING ? value.as.string : NULL;
}

/* Of a string or of bytes. */
static inline Bytes value_bytes(FreshetValue value) {
    return (Bytes){value.as.bytes, value.length};
}

/* Of an integer or a number; 0 for anything else. */
double value_number(FreshetValue value);

/* FRESHET_NONE when it is absent, or when `value` is not a struct. */
FreshetValue value_find(FreshetValue value, const char *name);

/* Whether that member is the boolean true. */
bool value_flag(FreshetValue map, const char *name);

/* Names do not count. */
bool value_equal(FreshetValue a, FreshetValue b);
bool value_is_zero(FreshetValue value);

/* Makes `*owned` a deep copy of `value`, which may point into it. Names are not copied: in a value
 * that has been conformed they belong to the schema. */
void value_assign(FreshetValue *owned, FreshetValue value);
void value_release(FreshetValue *owned);
void *value_block(FreshetValue owned); /* What releasing it would free, or NULL. */

/* A deep copy, names included. */
FreshetValue value_copy(Arena *arena, FreshetValue value);

const char *type_name(FreshetType type);
