/* The one gate between a value and its field. A client's command, a game's call and a server's
 * event all pass here, so nothing behind it has to check a type or a range again. */
#pragma once

#include "support/arena.h"
#include "support/failure.h"

#include <freshet/schema.h>

/* On success `*out` has exactly the field's types, names and order, with numbers on their step.
 * It may share memory with `value`. The field must have its defaults filled in. */
bool value_conform(const FreshetField *field, FreshetValue value, Arena *arena, FreshetValue *out,
                   Failure *failure);

FreshetValue value_zero(const FreshetField *field, Arena *arena);

/* An integer or a number as a whole count of its field's steps, and back. */
int64_t field_steps(const FreshetField *field, double number);
FreshetValue field_from_steps(const FreshetField *field, int64_t steps);

size_t field_count(const FreshetField *fields);

/* What each item of a list is. */
static inline FreshetField field_item(const FreshetField *list) {
    return list->item ? *list->item
                      : (FreshetField){.type = FRESHET_STRUCT, .members = list->members};
}

bool field_has_default_range(const FreshetField *field);
