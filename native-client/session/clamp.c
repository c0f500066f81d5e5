#include "native-client/session/clamp.h"

#include "protocol/values/value.h"
#include "support/numbers.h"

static const double STEPS_MAX = 1e18; /* An int64_t still holds it. */

static FreshetField without_ranges(FreshetField field, Arena *arena) {
    field.max = STEPS_MAX * (field.type == FRESHET_NUMBER ? field.step : 1);
    field.min = -field.max;
    size_t count = field_count(field.members);
    FreshetField *members = arena_allocate(arena, count + 1, sizeof *members);
    for (size_t i = 0; i < count; i++) members[i] = without_ranges(field.members[i], arena);
    members[count] = (FreshetField){0};
    field.members = members;
    if (!field.item) return field;
    FreshetField *item = arena_allocate(arena, 1, sizeof *item);
    *item = without_ranges(*field.item, arena);
    field.item = item;
    return field;
}

/* `value` has been conformed, so it has the field's shape and the arena owns its items. */
static void clamp_in_place(const FreshetField *field, FreshetValue *value) {
    if (value->type == FRESHET_INT || value->type == FRESHET_NUMBER) {
        double number = CLAMP(value_number(*value), field->min, field->max);
        value->as = field_from_steps(field, field_steps(field, number)).as;
    }
    FreshetField item = field_item(field);
    for (size_t i = 0; value_has_items(*value) && i < value->length; i++)
        clamp_in_place(value->type == FRESHET_LIST ? &item : &field->members[i],
                       (FreshetValue *)&value->as.items[i]);
}

bool value_conform_clamped(const FreshetField *field, FreshetValue value, Arena *arena,
                           FreshetValue *out, Failure *failure) {
    if (value_conform(field, value, arena, out, &(Failure){0})) return true;
    FreshetField lenient = without_ranges(*field, arena);
    if (!value_conform(&lenient, value, arena, out, failure)) return false;
    clamp_in_place(field, out);
    return true;
}
