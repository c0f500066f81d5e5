#include "tests/helpers/samples.h"

#include "protocol/bounds.h"
#include "protocol/values/conform.h"

#include <math.h>

/* Without a source, each choice is the dearest one. */
static double choose(Random *random, double cheapest, double dearest) {
    if (!random || random_chance(random, 0.15)) return dearest;
    return random_chance(random, 0.15) ? cheapest : random_between(random, cheapest, dearest);
}

static FreshetValue make(Random *random, const FreshetField *field, Arena *arena);

static FreshetValue make_struct(Random *random, const FreshetField *members, Arena *arena) {
    size_t count = field_count(members);
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++) items[i] = make(random, &members[i], arena);
    return freshet_struct(items, count);
}

static FreshetValue make_text(Random *random, const FreshetField *field, Arena *arena) {
    size_t length = (size_t)choose(random, 0, field->max_length);
    bool is_string = field->type == FRESHET_STRING;
    uint8_t *bytes = arena_allocate(arena, length + 1, 1);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)(is_string ? choose(random, 1, 127) : choose(random, 0, 255));
    return is_string ? freshet_string((char *)bytes) : freshet_bytes(bytes, length);
}

static FreshetValue make_list(Random *random, const FreshetField *field, Arena *arena) {
    size_t count = (size_t)choose(random, 0, field->max_length);
    FreshetField item = field_item(field);
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++) items[i] = make(random, &item, arena);
    return freshet_list(items, count);
}

static FreshetValue make(Random *random, const FreshetField *field, Arena *arena) {
    switch (field->type) {
    case FRESHET_BOOL: return freshet_bool(choose(random, 0, 1) > 0.5);
    case FRESHET_INT: return freshet_int(llround(choose(random, field->max, field->min)));
    case FRESHET_NUMBER: return freshet_number(choose(random, field->max, field->min));
    case FRESHET_STRING:
    case FRESHET_BYTES: return make_text(random, field, arena);
    case FRESHET_ENTITY: return freshet_reference((uint64_t)choose(random, 0, SAFE_INTEGER_MAX));
    case FRESHET_LIST: return make_list(random, field, arena);
    case FRESHET_STRUCT: return make_struct(random, field->members, arena);
    default: return freshet_none();
    }
}

FreshetValue sample_value(Random *random, const FreshetField *field, Arena *arena) {
    return make(random, field, arena);
}

FreshetValue largest_value(const FreshetField *field, Arena *arena) {
    return make(NULL, field, arena);
}
