#include "server/world/refit.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <math.h>

static FreshetValue refit_struct(const FreshetField *members, FreshetValue saved, Arena *arena) {
    size_t count = field_count(members);
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = value_refit(&members[i], value_find(saved, members[i].name), arena);
    return value_struct(items, count);
}

static FreshetValue refit(const FreshetField *field, FreshetValue saved, Arena *arena);

static FreshetValue refit_list(const FreshetField *field, FreshetValue saved, Arena *arena) {
    size_t count = MIN(saved.length, field->max_length);
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = field->item ? refit(field->item, saved.as.items[i], arena)
                               : refit_struct(field->members, saved.as.items[i], arena);
    return freshet_list(items, count);
}

static FreshetValue cut_text(FreshetValue saved, uint32_t bytes_max) {
    if (saved.length <= bytes_max) return saved;
    saved.length = bytes_max;
    while (saved.type == FRESHET_STRING && (saved.as.bytes[saved.length] & 0xC0) == 0x80)
        saved.length--;
    return saved;
}

static bool is_numeric(FreshetType type) {
    return type == FRESHET_INT || type == FRESHET_NUMBER;
}

static FreshetValue refit(const FreshetField *field, FreshetValue saved, Arena *arena) {
    if (is_numeric(field->type) && is_numeric(saved.type)) {
        double number = fmin(fmax(value_number(saved), field->min), field->max);
        return field_from_steps(field, field_steps(field, number));
    }
    if (field->type != saved.type) return value_zero(field, arena);
    switch (field->type) {
    case FRESHET_STRUCT: return refit_struct(field->members, saved, arena);
    case FRESHET_LIST: return refit_list(field, saved, arena);
    case FRESHET_STRING:
    case FRESHET_BYTES: return cut_text(saved, field->max_length);
    default: return saved;
    }
}

FreshetValue value_refit(const FreshetField *field, FreshetValue saved, Arena *arena) {
    return value_from(field->name, refit(field, saved, arena));
}

/* The same number on another step may differ in its last bits. */
static const double ROUNDING_ERROR = 0x1p-50;

bool value_covers(FreshetValue fitted, FreshetValue saved) {
    if (saved.type == FRESHET_INT && fitted.type == FRESHET_INT) return value_equal(fitted, saved);
    if (is_numeric(saved.type) && is_numeric(fitted.type))
        return fabs(value_number(fitted) - value_number(saved)) <=
               ROUNDING_ERROR * fabs(value_number(saved));
    if (fitted.type != saved.type) return value_is_zero(saved);
    if (!value_has_items(saved)) return value_equal(fitted, saved);
    if (saved.type == FRESHET_LIST && fitted.length < saved.length) return false;
    for (size_t i = 0; i < saved.length; i++) {
        FreshetValue item = saved.as.items[i];
        if (!value_covers(saved.type == FRESHET_LIST ? fitted.as.items[i]
                                                     : value_find(fitted, item.name),
                          item))
            return false;
    }
    return true;
}
