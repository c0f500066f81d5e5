#include "protocol/values/value.h"

#include "support/log.h"
#include "support/memory.h"

#include <stdalign.h>
#include <string.h>

const char *freshet_version(void) {
    return FRESHET_VERSION;
}

/* A length that does not fit stays too long for any schema. */
static uint32_t saturated(size_t length) {
    return (uint32_t)MIN(length, UINT32_MAX);
}

FreshetValue freshet_none(void) {
    return (FreshetValue){0};
}

FreshetValue freshet_bool(bool boolean) {
    return (FreshetValue){.type = FRESHET_BOOL, .as.boolean = boolean};
}

FreshetValue freshet_int(int64_t integer) {
    return (FreshetValue){.type = FRESHET_INT, .as.integer = integer};
}

FreshetValue freshet_number(double number) {
    return (FreshetValue){.type = FRESHET_NUMBER, .as.number = number};
}

FreshetValue freshet_string(const char *string) {
    if (!string) return freshet_none();
    return (FreshetValue){
        .type = FRESHET_STRING, .length = saturated(strlen(string)), .as.string = string};
}

FreshetValue freshet_bytes(const void *bytes, size_t size_bytes) {
    return (FreshetValue){
        .type = FRESHET_BYTES, .length = saturated(size_bytes), .as.bytes = bytes};
}

FreshetValue freshet_reference(uint64_t entity_id) {
    return (FreshetValue){.type = FRESHET_ENTITY, .as.entity = entity_id};
}

FreshetValue freshet_list(const FreshetValue *items, size_t count) {
    return (FreshetValue){.type = FRESHET_LIST, .length = saturated(count), .as.items = items};
}

FreshetValue freshet_struct(const FreshetValue *members, size_t count) {
    return (FreshetValue){.type = FRESHET_STRUCT, .length = saturated(count), .as.items = members};
}

FreshetValue freshet_named(const char *name, FreshetValue value) {
    value.name = name;
    value.marks &= ~MARK_NAME_INHERITED;
    return value;
}

FreshetValue value_struct(FreshetValue *members, size_t count) {
    for (size_t i = 0; i < count; i++) members[i].marks |= MARK_NAME_INHERITED;
    FreshetValue value = freshet_struct(members, count);
    value.marks = MARK_GOES_BY_NAME;
    return value;
}

FreshetValue value_find(FreshetValue value, const char *name) {
    for (size_t i = 0; value.type == FRESHET_STRUCT && i < value.length; i++)
        if (value.as.items[i].name && !strcmp(value.as.items[i].name, name))
            return value.as.items[i];
    return freshet_none();
}

FreshetValue freshet_member(FreshetValue value, const char *name) {
    FreshetValue member = value_find(value, name);
    if (!member.name)
        log_error("freshet_member: '%s' has no member '%s'",
                  value.name ? value.name : type_name(value.type), name);
    return value_from(member.name, member);
}

double value_number(FreshetValue value) {
    if (value.type == FRESHET_INT) return (double)value.as.integer;
    return value.type == FRESHET_NUMBER ? value.as.number : 0;
}

bool value_flag(FreshetValue map, const char *name) {
    return value_equal(value_find(map, name), freshet_bool(true));
}

FreshetPoint freshet_to_point(FreshetValue value) {
    if (!value_has_items(value) || value.length < 2) return (FreshetPoint){0};
    const FreshetValue *items = value.as.items;
    bool has_height = value.length > 2 && (!items[2].name || !strcmp(items[2].name, "z"));
    return (FreshetPoint){value_number(items[0]), value_number(items[1]),
                          has_height ? value_number(items[2]) : 0};
}

bool value_equal(FreshetValue a, FreshetValue b) {
    if (a.type != b.type || a.length != b.length) return false;
    switch (a.type) {
    case FRESHET_NONE: return true;
    case FRESHET_BOOL: return a.as.boolean == b.as.boolean;
    case FRESHET_INT: return a.as.integer == b.as.integer;
    case FRESHET_NUMBER: return a.as.number == b.as.number;
    case FRESHET_ENTITY: return a.as.entity == b.as.entity;
    case FRESHET_STRING:
    case FRESHET_BYTES: return !a.length || !memcmp(a.as.bytes, b.as.bytes, a.length);
    case FRESHET_LIST:
    case FRESHET_STRUCT: break;
    }
    for (size_t i = 0; i < a.length; i++)
        if (!value_equal(a.as.items[i], b.as.items[i])) return false;
    return true;
}

bool value_is_zero(FreshetValue value) {
    if (value.type != FRESHET_STRUCT) return value_equal(value, (FreshetValue){.type = value.type});
    for (size_t i = 0; i < value.length; i++)
        if (!value_is_zero(value.as.items[i])) return false;
    return true;
}

/* What the value points at directly. Text is padded so that items can follow it. */
static size_t shallow_size_bytes(FreshetValue value) {
    if (value_has_items(value)) return value.length * sizeof(FreshetValue);
    if (value.type != FRESHET_STRING && value.type != FRESHET_BYTES) return 0;
    return (value.length + alignof(FreshetValue)) & -alignof(FreshetValue);
}

static size_t deep_size_bytes(FreshetValue value) {
    size_t size_bytes = shallow_size_bytes(value);
    for (size_t i = 0; value_has_items(value) && i < value.length; i++)
        size_bytes += deep_size_bytes(value.as.items[i]);
    return size_bytes;
}

static bool is_scalar(FreshetValue value) {
    return !value_has_items(value) && !shallow_size_bytes(value);
}

static FreshetValue copy_into(FreshetValue value, uint8_t **free_space) {
    if (is_scalar(value)) return value;
    void *copy = *free_space;
    *free_space += shallow_size_bytes(value);
    if (value_has_items(value)) {
        for (size_t i = 0; i < value.length; i++)
            ((FreshetValue *)copy)[i] = copy_into(value.as.items[i], free_space);
    } else if (value.length) {
        memcpy(copy, value.as.bytes, value.length);
    }
    value.as.bytes = copy;
    return value;
}

void value_assign(FreshetValue *owned, FreshetValue value) {
    if (!is_scalar(value)) {
        /* One block holds the whole tree, and the root points at its start. */
        uint8_t *block = allocate(deep_size_bytes(value), 1);
        value = copy_into(value, &block);
    }
    value_release(owned);
    *owned = value;
}

void *value_block(FreshetValue owned) {
    return is_scalar(owned) ? NULL : (void *)owned.as.bytes;
}

void value_release(FreshetValue *owned) {
    free(value_block(*owned));
    *owned = freshet_none();
}

FreshetValue value_copy(Arena *arena, FreshetValue value) {
    if (value.name) value.name = arena_copy(arena, value.name, strlen(value.name));
    if (value.type == FRESHET_STRING || value.type == FRESHET_BYTES)
        value.as.string = arena_copy(arena, value.as.bytes, value.length);
    if (!value_has_items(value)) return value;
    FreshetValue *items = arena_allocate(arena, value.length, sizeof *items);
    for (size_t i = 0; i < value.length; i++) items[i] = value_copy(arena, value.as.items[i]);
    value.as.items = items;
    return value;
}

const char *type_name(FreshetType type) {
    static const char *const names[] = {"none",  "bool",   "int",  "number", "string",
                                        "bytes", "entity", "list", "struct"};
    return (size_t)type < COUNT_OF(names) ? names[type] : "unknown";
}
