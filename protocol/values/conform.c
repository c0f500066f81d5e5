#include "protocol/values/conform.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"

#include <math.h>
#include <string.h>
#include <strings.h>

size_t field_count(const FreshetField *fields) {
    size_t count = 0;
    while (fields && fields[count].name) count++;
    return count;
}

/* Dividing by 10 gives 0.3 where multiplying by 0.1 gives 0.30000000000000004. */
static double steps_per_unit(const FreshetField *field) {
    return field->type == FRESHET_INT ? 1 : 1 / field->step;
}

int64_t field_steps(const FreshetField *field, double number) {
    return llround(number * steps_per_unit(field));
}

FreshetValue field_from_steps(const FreshetField *field, int64_t steps) {
    if (field->type == FRESHET_INT) return freshet_int(steps);
    return freshet_number((double)steps / steps_per_unit(field));
}

FreshetValue value_zero(const FreshetField *field, Arena *arena) {
    FreshetValue zero = {.type = field->type};
    if (field->type == FRESHET_INT || field->type == FRESHET_NUMBER) {
        zero = field_from_steps(field, field_steps(field, CLAMP(0, field->min, field->max)));
    } else if (field->type == FRESHET_STRING || field->type == FRESHET_BYTES) {
        zero.as.string = "";
    } else if (field->type == FRESHET_STRUCT) {
        size_t count = field_count(field->members);
        FreshetValue *members = arena_allocate(arena, count, sizeof *members);
        for (size_t i = 0; i < count; i++) members[i] = value_zero(&field->members[i], arena);
        zero = value_struct(members, count);
    }
    return value_from(field->name, zero);
}

static bool wrong_type(FreshetType wanted, FreshetValue value, Failure *failure) {
    if (value.type == FRESHET_NONE) return fail(failure, "missing");
    return fail(failure, "expected %s, got %s", type_name(wanted), type_name(value.type));
}

static bool conform_number(const FreshetField *field, FreshetValue *value, Failure *failure) {
    if (value->type != FRESHET_INT && value->type != FRESHET_NUMBER)
        return wrong_type(field->type, *value, failure);
    double number = value_number(*value);
    if (!isfinite(number)) return fail(failure, "not a finite number");
    if (field->type == FRESHET_INT && number != floor(number))
        return fail(failure, "%g is not a whole number", number);
    /* In steps, so that a value which was rounded here passes again. */
    double steps = round(number * steps_per_unit(field));
    if (steps < (double)field_steps(field, field->min) ||
        steps > (double)field_steps(field, field->max))
        return fail(failure, "%.15g is outside %.15g to %.15g", number, field->min, field->max);
    *value = field_from_steps(field, (int64_t)steps);
    return true;
}

static bool conform_text(const FreshetField *field, FreshetValue *value, Arena *arena,
                         Failure *failure) {
    if (field->type == FRESHET_BYTES && value->type == FRESHET_STRING) {
        Bytes bytes;
        if (!base64_decode(value_bytes(*value), arena, &bytes)) return fail(failure, "not base64");
        *value = freshet_bytes(bytes.data, bytes.size);
    }
    if (value->type != field->type) return wrong_type(field->type, *value, failure);
    if (value->length > field->max_length)
        return fail(failure, "%u bytes is more than %u", value->length, field->max_length);
    if (field->type == FRESHET_STRING && !text_is_valid(value_bytes(*value)))
        return fail(failure, "not valid UTF-8");
    return true;
}

static bool conform_entity(FreshetValue *value, Failure *failure) {
    if (value->type == FRESHET_INT) *value = freshet_reference((uint64_t)value->as.integer);
    if (value->type != FRESHET_ENTITY) return wrong_type(FRESHET_ENTITY, *value, failure);
    return value->as.entity <= SAFE_INTEGER_MAX || fail(failure, "not an entity's id");
}

/* A value that is passed on from a field or a command brings its name along. Members go by name
 * only if each has one, and whoever built the struct meant at least one of them. */
static bool is_positional(FreshetValue value) {
    bool is_meant = value.marks & MARK_GOES_BY_NAME;
    for (size_t i = 0; i < value.length; i++) {
        if (!value.as.items[i].name) return true;
        is_meant |= !(value.as.items[i].marks & MARK_NAME_INHERITED);
    }
    return value.type == FRESHET_LIST || !is_meant;
}

static FreshetValue member_named(FreshetValue value, const char *name, size_t usual_index) {
    if (usual_index < value.length && !strcmp(value.as.items[usual_index].name, name))
        return value.as.items[usual_index];
    FreshetValue exact = value_find(value, name);
    for (size_t i = 0; !exact.name && i < value.length; i++)
        if (!strcasecmp(value.as.items[i].name, name)) return value.as.items[i];
    return exact;
}

static bool conform_struct(const FreshetField *members, FreshetValue *value, Arena *arena,
                           Failure *failure) {
    if (value->type == FRESHET_NONE) *value = freshet_struct(NULL, 0);
    if (!value_has_items(*value)) return wrong_type(FRESHET_STRUCT, *value, failure);
    size_t count = field_count(members);
    bool in_order = is_positional(*value);
    if (in_order && value->length > count)
        return fail(failure, "%u members is more than %zu", value->length, count);

    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        FreshetValue given = !in_order           ? member_named(*value, members[i].name, i)
                             : i < value->length ? value->as.items[i]
                                                 : freshet_none();
        if (given.type == FRESHET_NONE && members[i].optional)
            items[i] = value_zero(&members[i], arena);
        else if (!value_conform(&members[i], given, arena, &items[i], failure))
            return false;
    }
    *value = value_struct(items, count);
    return true;
}

static bool conform(const FreshetField *field, FreshetValue *value, Arena *arena, Failure *failure);

static bool conform_list(const FreshetField *field, FreshetValue *value, Arena *arena,
                         Failure *failure) {
    if (value->type != FRESHET_LIST) return wrong_type(FRESHET_LIST, *value, failure);
    if (value->length > field->max_length)
        return fail(failure, "%u items is more than %u", value->length, field->max_length);
    FreshetValue *items = arena_allocate(arena, value->length, sizeof *items);
    FreshetField item = field_item(field);
    for (size_t i = 0; i < value->length; i++) {
        items[i] = value->as.items[i];
        if (!conform(&item, &items[i], arena, failure)) return false;
        items[i].name = NULL; /* One that it brought along may not last. */
    }
    value->as.items = items;
    return true;
}

static bool conform(const FreshetField *field, FreshetValue *value, Arena *arena,
                    Failure *failure) {
    switch (field->type) {
    case FRESHET_INT:
    case FRESHET_NUMBER: return conform_number(field, value, failure);
    case FRESHET_STRING:
    case FRESHET_BYTES: return conform_text(field, value, arena, failure);
    case FRESHET_ENTITY: return conform_entity(value, failure);
    case FRESHET_LIST: return conform_list(field, value, arena, failure);
    case FRESHET_STRUCT: return conform_struct(field->members, value, arena, failure);
    default: return value->type == field->type || wrong_type(field->type, *value, failure);
    }
}

bool value_conform(const FreshetField *field, FreshetValue value, Arena *arena, FreshetValue *out,
                   Failure *failure) {
    if (!conform(field, &value, arena, failure)) return fail_within(failure, field->name);
    *out = value_from(field->name, value);
    return true;
}

bool field_has_default_range(const FreshetField *field) {
    return field->min == INT32_MIN && field->max == INT32_MAX;
}
