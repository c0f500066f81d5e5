/* The schema as a message: nested maps that leave out what has its default. */
#include "protocol/schema.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

static FreshetValue map_of(Arena *arena, const FreshetValue *members, size_t count) {
    FreshetValue *kept = arena_allocate(arena, count, sizeof *kept);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].name) kept[kept_count++] = members[i];
    return freshet_struct(kept, kept_count);
}

#define MAP(arena, ...) map_of(arena, FRESHET_COUNTED_VALUES(__VA_ARGS__))

static FreshetValue only_if(bool wanted, const char *key, FreshetValue value) {
    return freshet_named(wanted ? key : NULL, value);
}

static FreshetValue unless_zero(const char *key, FreshetValue value) {
    return only_if(!value_is_zero(value), key, value);
}

static FreshetValue describe_fields(const FreshetField *fields, Arena *arena);

static FreshetValue describe_field(const FreshetField *field, Arena *arena) {
    if (!field) return freshet_none();
    FreshetType type = field->type;
    bool has_length = type == FRESHET_STRING || type == FRESHET_BYTES || type == FRESHET_LIST;
    return MAP(arena, unless_zero("name", freshet_string(field->name)),
               unless_zero("type", freshet_string(type_name(type))),
               only_if(!field_has_default_range(field), "min", freshet_number(field->min)),
               only_if(!field_has_default_range(field), "max", freshet_number(field->max)),
               only_if(field->step != STEP_DEFAULT, "step", freshet_number(field->step)),
               only_if(has_length, "max_length", freshet_int(field->max_length)),
               unless_zero("members", describe_fields(field->members, arena)),
               unless_zero("role", freshet_string(field->role)),
               unless_zero("optional", freshet_bool(field->optional)),
               unless_zero("owner_only", freshet_bool(field->owner_only)),
               unless_zero("predicted", freshet_bool(field->predicted)),
               unless_zero("smoothed", freshet_bool(field->smoothed)),
               unless_zero("expires_ms", freshet_int(field->expires_ms)),
               unless_zero("item", describe_field(field->item, arena)),
               unless_zero("answer", describe_field(field->answer, arena)));
}

static FreshetValue describe_fields(const FreshetField *fields, Arena *arena) {
    size_t count = field_count(fields);
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++) items[i] = describe_field(&fields[i], arena);
    return freshet_list(items, count);
}

static FreshetValue describe_kind(const FreshetKind *kind, Arena *arena) {
    return MAP(arena, unless_zero("name", freshet_string(kind->name)),
               unless_zero("fields", describe_fields(kind->fields, arena)),
               unless_zero("speed", freshet_number(kind->speed)),
               unless_zero("radius", freshet_number(kind->radius)),
               unless_zero("role", freshet_string(kind->role)),
               unless_zero("rewind", freshet_bool(kind->rewind)));
}

FreshetValue schema_describe(const Schema *schema, Arena *arena) {
    const FreshetSchema *game = &schema->game;
    FreshetValue *kinds = arena_allocate(arena, schema->kind_count, sizeof *kinds);
    for (size_t i = 0; i < schema->kind_count; i++)
        kinds[i] = describe_kind(&game->kinds[i], arena);
    FreshetValue gravity[] = {freshet_number(game->gravity.x), freshet_number(game->gravity.y),
                              freshet_number(game->gravity.z)};
    return MAP(arena, unless_zero("id", freshet_string(game->id)),
               freshet_named("version", freshet_int(game->version)),
               unless_zero("tick_rate", freshet_int(game->tick_rate)),
               only_if(game->axes != 2, "axes", freshet_int(game->axes)),
               only_if(game->resolution != RESOLUTION_DEFAULT, "resolution",
                       freshet_int(game->resolution)),
               only_if(!point_is_zero(schema->space.gravity), "gravity",
                       value_copy(arena, freshet_list(gravity, game->axes))),
               unless_zero("rotation", freshet_bool(game->rotation)),
               unless_zero("input_per_tick", freshet_bool(game->input_per_tick)),
               unless_zero("kinds", freshet_list(kinds, schema->kind_count)),
               freshet_named("commands", describe_fields(game->commands, arena)),
               freshet_named("events", describe_fields(game->events, arena)),
               unless_zero("input", describe_field(&game->input, arena)),
               unless_zero("join", describe_field(&game->join, arena)));
}

Bytes schema_encode(const Schema *schema, Buffer *out) {
    Arena arena = {0};
    FreshetValue map = schema_describe(schema, &arena);
    Bytes message = message_encode(out, MESSAGE_SCHEMA, FRESHET_LIST_OF(map), STRUCTS_AS_MAPS);
    arena_free(&arena);
    return message;
}

/* Reading is lenient: a key of the wrong type counts as absent, and schema_create judges the rest.
 */

static const char *string_at(FreshetValue map, const char *key, const char *fallback) {
    FreshetValue value = value_find(map, key);
    return value.type == FRESHET_STRING ? value.as.string : fallback;
}

static double number_at(FreshetValue map, const char *key) {
    return value_number(value_find(map, key));
}

static uint32_t count_at(FreshetValue map, const char *key) {
    double number = number_at(map, key);
    return number >= 0 && number <= UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static FreshetType type_at(FreshetValue map) {
    FreshetType type = FRESHET_NONE;
    while (type <= FRESHET_STRUCT && strcmp(type_name(type), string_at(map, "type", "none")) != 0)
        type++;
    return type;
}

static const FreshetField *fields_at(FreshetValue map, const char *key, Arena *arena);
static const FreshetField *part_at(FreshetValue map, const char *key, Arena *arena);

static FreshetField read_field(FreshetValue map, Arena *arena) {
    return (FreshetField){.name = string_at(map, "name", ""),
                          .type = type_at(map),
                          .max_length = count_at(map, "max_length"),
                          .min = number_at(map, "min"),
                          .max = number_at(map, "max"),
                          .step = number_at(map, "step"),
                          .members = fields_at(map, "members", arena),
                          .role = string_at(map, "role", NULL),
                          .optional = value_flag(map, "optional"),
                          .owner_only = value_flag(map, "owner_only"),
                          .predicted = value_flag(map, "predicted"),
                          .smoothed = value_flag(map, "smoothed"),
                          .expires_ms = count_at(map, "expires_ms"),
                          .item = part_at(map, "item", arena),
                          .answer = part_at(map, "answer", arena)};
}

static const FreshetField *part_at(FreshetValue map, const char *key, Arena *arena) {
    FreshetValue described = value_find(map, key);
    if (described.type != FRESHET_STRUCT) return NULL;
    FreshetField *part = arena_allocate(arena, 1, sizeof *part);
    *part = read_field(described, arena);
    return part;
}

static const FreshetField *fields_at(FreshetValue map, const char *key, Arena *arena) {
    Items items = items_of(value_find(map, key));
    FreshetField *fields = arena_allocate(arena, items.left + 1, sizeof *fields);
    for (size_t i = 0; items.left; i++) fields[i] = read_field(take_value(&items), arena);
    return fields;
}

static const FreshetKind *read_kinds(FreshetValue list, Arena *arena) {
    Items items = items_of(list);
    FreshetKind *kinds = arena_allocate(arena, items.left + 1, sizeof *kinds);
    for (size_t i = 0; items.left; i++) {
        FreshetValue map = take_value(&items);
        kinds[i] = (FreshetKind){.name = string_at(map, "name", ""),
                                 .fields = fields_at(map, "fields", arena),
                                 .speed = number_at(map, "speed"),
                                 .radius = number_at(map, "radius"),
                                 .role = string_at(map, "role", NULL),
                                 .rewind = value_flag(map, "rewind")};
    }
    return kinds;
}

Schema *schema_decode(Message *message, Failure *failure) {
    FreshetValue map = take_value(&message->items);
    Arena arena = {0};
    FreshetSchema definition = {.id = string_at(map, "id", NULL),
                                .version = count_at(map, "version"),
                                .tick_rate = count_at(map, "tick_rate"),
                                .axes = count_at(map, "axes"),
                                .resolution = count_at(map, "resolution"),
                                .gravity = freshet_to_point(value_find(map, "gravity")),
                                .rotation = value_flag(map, "rotation"),
                                .input_per_tick = value_flag(map, "input_per_tick"),
                                .kinds = read_kinds(value_find(map, "kinds"), &arena),
                                .commands = fields_at(map, "commands", &arena),
                                .events = fields_at(map, "events", &arena),
                                .input = read_field(value_find(map, "input"), &arena),
                                .join = read_field(value_find(map, "join"), &arena)};
    Schema *schema = schema_create(&definition, failure);
    arena_free(&arena);
    return schema;
}
