#include "protocol/schema.h"

#include "protocol/bounds.h"
#include "protocol/values/conform.h"
#include "protocol/values/fields.h"
#include "protocol/values/text.h"
#include "support/memory.h"

#include <math.h>
#include <string.h>

enum {
    STRUCT_NESTING_MAX = 4,
    TEXT_BYTES_DEFAULT = 64,
    LIST_ITEMS_DEFAULT = 16
};

typedef struct Builder {
    Arena *arena;
    Failure *failure;
    bool in_events, in_commands;
} Builder;

const FreshetField *field_named(const FreshetField *fields, const char *name) {
    for (; fields && fields->name; fields++)
        if (!strcmp(fields->name, name)) return fields;
    return NULL;
}

bool has_role(const FreshetField *field, const char *role) {
    return field->role && !strcmp(field->role, role);
}

static const FreshetField *field_for_op(const FreshetField *fields, size_t count, FreshetValue op) {
    if (op.type == FRESHET_STRING) return field_named(fields, op.as.string);
    return op.type == FRESHET_INT && (uint64_t)op.as.integer < count ? &fields[op.as.integer]
                                                                     : NULL;
}

const FreshetField *schema_command(const Schema *schema, FreshetValue op) {
    return field_for_op(schema->game.commands, schema->command_count, op);
}

const FreshetField *schema_event(const Schema *schema, FreshetValue op) {
    return field_for_op(schema->game.events, schema->event_count, op);
}

const FreshetField *field_with_role(const FreshetField *fields, const char *role) {
    for (; fields && fields->name; fields++)
        if (has_role(fields, role)) return fields;
    return NULL;
}

const FreshetKind *schema_kind(const Schema *schema, const char *name) {
    for (const FreshetKind *kind = schema->game.kinds; kind->name; kind++)
        if (!strcmp(kind->name, name)) return kind;
    return NULL;
}

static bool copy_name(Builder *builder, const char **name) {
    Bytes text = text_bytes(*name);
    if (!text.size || text.size > OP_BYTES_MAX || !text_is_valid(text) || strchr(*name, '|'))
        return fail(builder->failure, "a name or role is 1 to %d bytes of UTF-8 without '|'",
                    OP_BYTES_MAX);
    *name = arena_copy(builder->arena, text.data, text.size);
    return true;
}

static bool settle_range(FreshetField *field, Failure *failure) {
    if (field->min == 0 && field->max == 0) {
        field->min = INT32_MIN;
        field->max = INT32_MAX;
    }
    if (field->step == 0) field->step = STEP_DEFAULT;
    if (!(field->min < field->max)) return fail(failure, "min must be below max");
    if (!(field->step > 0 && isnormal(field->step))) return fail(failure, "step must be positive");
    double reach = fmax(-field->min, field->max);
    if (field->type == FRESHET_INT)
        return reach <= (double)SAFE_INTEGER_MAX || fail(failure, "the range passes 2^53");
    /* With more, a number that is on its step can be rounded to the next. */
    return reach / field->step < 0x1p51 ||
           fail(failure, "the range has more than 2^51 steps; narrow it or raise step");
}

static bool starts_with_two(const FreshetField *field, FreshetType type, FreshetType other_type) {
    for (size_t i = 0; i < 2; i++)
        if (field->type != FRESHET_STRUCT || !field->members[i].name ||
            (field->members[i].type != type && field->members[i].type != other_type))
            return false;
    return true;
}

/* Stock clients rely on these shapes without looking. */
static bool check_role(const FreshetField *field, Failure *failure) {
    bool is_string = field->type == FRESHET_STRING;
    if (has_role(field, FRESHET_ROLE_WALK) || has_role(field, FRESHET_ROLE_STEER))
        return starts_with_two(field, FRESHET_NUMBER, FRESHET_INT) ||
               fail(failure, "the role '%s' needs a struct that starts with x and y", field->role);
    if (has_role(field, FRESHET_ROLE_CHAT))
        return is_string || starts_with_two(field, FRESHET_STRING, FRESHET_STRING) ||
               fail(failure, "the role 'chat' needs a string, or a struct of sender and text");
    return !has_role(field, FRESHET_ROLE_LABEL) || is_string ||
           fail(failure, "the role 'label' needs a string");
}

bool field_holds_entity(const FreshetField *field) {
    for (const FreshetField *member = field->members; member->name; member++)
        if (field_holds_entity(member)) return true;
    return (field->item ? field->item : field)->type == FRESHET_ENTITY;
}

static bool check_saved(const FreshetField *field, int depth, Failure *failure) {
    if (!field->saved) return true;
    if (depth != 1) return fail(failure, "only a whole field of a kind can be saved");
    return !field_holds_entity(field) ||
           fail(failure, "an entity's id does not outlast the server, so it cannot be saved");
}

static bool copy_fields(Builder *builder, const FreshetField **fields, size_t count_max, int depth);

static bool settle_field(Builder *builder, FreshetField *field, int depth);

/* An item or an answer is described like a field, and named for what it is. */
static bool copy_part(Builder *builder, const FreshetField **part, const char *name, int depth) {
    FreshetField *copy = arena_allocate(builder->arena, 1, sizeof *copy);
    *copy = **part;
    copy->name = name;
    *part = copy;
    return settle_field(builder, copy, depth) || fail_within(builder->failure, name);
}

static bool copy_item(Builder *builder, FreshetField *list, int depth) {
    if (!list->item) return true;
    if (list->type != FRESHET_LIST || field_count(list->members))
        return fail(builder->failure, "only a list without members has an item");
    if (list->item->type == FRESHET_LIST || list->item->type == FRESHET_STRUCT)
        return fail(builder->failure, "an item is a plain value; give a list of structs members");
    return copy_part(builder, &list->item, "item", MAX(depth + 1, 2));
}

static bool copy_answer(Builder *builder, FreshetField *command, int depth) {
    if (!command->answer) return true;
    if (depth || !builder->in_commands)
        return fail(builder->failure, "only a command has an answer");
    return copy_part(&(Builder){builder->arena, builder->failure}, &command->answer, "answer", 0);
}

static bool settle_field(Builder *builder, FreshetField *field, int depth) {
    Failure *failure = builder->failure;
    bool has_members = field->type == FRESHET_LIST || field->type == FRESHET_STRUCT;
    if (field->role && !copy_name(builder, &field->role)) return false;
    if ((unsigned)field->type > FRESHET_STRUCT) return fail(failure, "unknown type");
    if (field->type == FRESHET_NONE && depth > 0) return fail(failure, "needs a type");
    if (!has_members && field_count(field->members))
        return fail(failure, "only a struct or a list has members");
    if (field->type == FRESHET_LIST && !field_count(field->members) && !field->item)
        return fail(failure, "a list needs members or an item");
    if (field->owner_only && depth != 1)
        return fail(failure, "only a whole field of a kind can be owner_only");
    if (field->predicted && depth != 1)
        return fail(failure, "only a whole field of a kind can be predicted");
    if (field->smoothed &&
        (depth != 1 || (field->type != FRESHET_INT && field->type != FRESHET_NUMBER)))
        return fail(failure, "only a kind's own integer or number can be smoothed");
    if (field->expires_ms && (depth || !builder->in_events))
        return fail(failure, "only a whole event can have expires_ms");
    if (!field->max_length)
        field->max_length = field->type == FRESHET_LIST ? LIST_ITEMS_DEFAULT : TEXT_BYTES_DEFAULT;
    if (field->max_length > MESSAGE_BYTES_MAX)
        return fail(failure, "max_length is more than %d", MESSAGE_BYTES_MAX);
    if (has_members && depth > STRUCT_NESTING_MAX) return fail(failure, "nested too deeply");
    return settle_range(field, failure) &&
           copy_fields(builder, &field->members, FIELDS_MAX, depth + 1) &&
           copy_item(builder, field, depth) && copy_answer(builder, field, depth) &&
           check_role(field, failure) && check_saved(field, depth, failure);
}

/* Commands and events are at depth 0, and a kind's fields at depth 1. */
static bool copy_fields(Builder *builder, const FreshetField **fields, size_t count_max,
                        int depth) {
    size_t count = field_count(*fields);
    if (count > count_max) return fail(builder->failure, "more than %zu entries", count_max);
    FreshetField *copies = arena_allocate(builder->arena, count + 1, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        FreshetField field = (*fields)[i];
        if (!copy_name(builder, &field.name)) return false;
        if (field_named(copies, field.name))
            return fail(builder->failure, "'%s' is defined twice", field.name);
        if (!settle_field(builder, &field, depth)) return fail_within(builder->failure, field.name);
        copies[i] = field;
    }
    *fields = copies;
    return true;
}

static bool settle_positive(double *number, double fallback, double max, const char *name,
                            Failure *failure) {
    if (*number == 0) *number = fallback;
    return (*number > 0 && *number <= max) ||
           fail(failure, "%s must be above 0 and %g at most", name, max);
}

double record_bytes_max(const FreshetKind *kind, const Space *space) {
    double fixed_bits = RECORD_FIXED_BITS_MAX + space->has_height * RECORD_HEIGHT_BITS_MAX +
                        space->has_rotation * RECORD_ROTATION_BITS_MAX;
    return ceil((fixed_bits + fields_bits_max(kind->fields)) / 8);
}

static bool settle_kind(Builder *builder, FreshetKind *kind, const Space *space) {
    Failure *failure = builder->failure;
    if ((kind->role && !copy_name(builder, &kind->role)) ||
        !settle_positive(&kind->speed, 100, speed_units_max(space), "speed", failure) ||
        !settle_positive(&kind->radius, 16, WORLD_UNITS_MAX, "radius", failure) ||
        !settle_positive(&kind->weight, 1, 1000, "weight", failure) ||
        !copy_fields(builder, &kind->fields, FIELDS_MAX, 1))
        return false;
    double record_bytes = record_bytes_max(kind, space);
    double fixed_bytes = record_bytes_max(&(FreshetKind){.fields = &(FreshetField){0}}, space);
    return record_bytes <= RECORD_BYTES_MAX ||
           fail(failure,
                "its fields can take %.0f bytes, and a packet has room for %.0f; lower a "
                "max_length or split the kind",
                record_bytes - fixed_bytes, RECORD_BYTES_MAX - fixed_bytes);
}

static bool copy_kinds(Builder *builder, Schema *schema) {
    const FreshetKind *given = schema->game.kinds;
    size_t count = 0;
    while (given && given[count].name) count++;
    if (count < 1 || count > KINDS_MAX)
        return fail(builder->failure, "a game has 1 to %d kinds", KINDS_MAX);

    FreshetKind *kinds = arena_allocate(builder->arena, count + 1, sizeof *kinds);
    size_t *field_counts = arena_allocate(builder->arena, count, sizeof *field_counts);
    schema->game.kinds = kinds;
    schema->field_counts = field_counts;
    schema->kind_count = count;
    for (size_t i = 0; i < count; i++) {
        FreshetKind kind = given[i];
        if (!copy_name(builder, &kind.name)) return false;
        if (schema_kind(schema, kind.name))
            return fail(builder->failure, "'%s' is defined twice", kind.name);
        if (!settle_kind(builder, &kind, &schema->space))
            return fail_within(builder->failure, kind.name);
        kinds[i] = kind;
        field_counts[i] = field_count(kind.fields);
        schema->rewinds |= kind.rewind;
        schema->largest_record_bytes =
            MAX(schema->largest_record_bytes, (size_t)record_bytes_max(&kind, &schema->space));
    }
    return true;
}

static bool copy_commands(Builder *builder, FreshetSchema *game) {
    Builder of_commands = {builder->arena, builder->failure, .in_commands = true};
    if (!copy_fields(&of_commands, &game->commands, OPS_MAX, 0)) return false;
    for (const FreshetField *command = game->commands; command->name; command++)
        if (message_for_op(command->name) != MESSAGE_COMMAND)
            return fail(builder->failure, "the name '%s' is reserved", command->name);
    return true;
}

static bool settle_expiry(Schema *schema, const FreshetField *event, Failure *failure) {
    if (event->expires_ms > EXPIRES_MS_MAX)
        return fail(failure, "expires_ms is more than %d", EXPIRES_MS_MAX);
    double value_bytes = ceil(field_bits_max(event) / 8);
    if (value_bytes > EXPIRING_VALUE_BYTES_MAX)
        return fail(failure,
                    "it can take %.0f bytes, and an event that expires has room for %d; lower a "
                    "max_length or leave out expires_ms",
                    value_bytes, EXPIRING_VALUE_BYTES_MAX);
    schema->largest_record_bytes =
        MAX(schema->largest_record_bytes, (size_t)value_bytes + EXPIRING_OVERHEAD_BYTES);
    return true;
}

static bool copy_events(Schema *schema, Failure *failure) {
    Builder builder = {&schema->arena, failure, .in_events = true};
    if (!copy_fields(&builder, &schema->game.events, OPS_MAX, 0)) return false;
    schema->event_count = field_count(schema->game.events);
    for (const FreshetField *event = schema->game.events; event->name; event++)
        if (event->expires_ms && !settle_expiry(schema, event, failure))
            return fail_within(failure, event->name);
    return true;
}

static bool settle_struct(Builder *builder, FreshetField *field, const char *name) {
    if (field->type != FRESHET_NONE && field->type != FRESHET_STRUCT)
        return fail(builder->failure, "%s: must be a struct", name);
    field->name = name;
    field->type = FRESHET_STRUCT;
    return settle_field(builder, field, 0) || fail_within(builder->failure, name);
}

/* A packet has room for a step report beside its largest record. */
static bool settle_step_report(Schema *schema, Failure *failure) {
    double most_bits = 0;
    for (const FreshetKind *kind = schema->game.kinds; kind->name; kind++) {
        double bits = 0;
        for (const FreshetField *field = kind->fields; field->name; field++) {
            if (field->predicted && !schema->game.input_per_tick)
                return fail(failure, "kinds: %s: %s: a predicted field needs input_per_tick",
                            kind->name, field->name);
            if (field->predicted) bits += field_bits_max(field);
        }
        most_bits = fmax(most_bits, bits);
    }
    if (!schema->game.input_per_tick) return true;
    schema->step_report_bytes_max = STEP_REPORT_FIXED_BYTES_MAX + (size_t)ceil(most_bits / 8);
    size_t bytes = schema->largest_record_bytes + schema->step_report_bytes_max;
    return bytes <= RECORD_BYTES_MAX ||
           fail(failure,
                "with input_per_tick, the largest kind or expiring event and an avatar's predicted "
                "state share a packet. They can take %zu bytes, and it has room for %d; lower a "
                "max_length or split the kind",
                bytes, RECORD_BYTES_MAX);
}

static bool settle_schema(Schema *schema, Failure *failure) {
    Builder builder = {.arena = &schema->arena, .failure = failure};
    FreshetSchema *game = &schema->game;
    if (!game->id) return fail(failure, "a game needs an id");
    if (!copy_name(&builder, &game->id)) return fail_within(failure, "id");
    if (!space_settle(game, &schema->space, failure)) return false;
    if (!copy_kinds(&builder, schema)) return fail_within(failure, "kinds");
    if (!copy_commands(&builder, game)) return fail_within(failure, "commands");
    schema->command_count = field_count(game->commands);
    if (!copy_events(schema, failure)) return fail_within(failure, "events");
    if (!settle_struct(&builder, &game->input, "input")) return false;
    for (FreshetField *member = (FreshetField *)game->input.members; member->name; member++)
        member->optional = true;
    return settle_struct(&builder, &game->join, "join") && settle_step_report(schema, failure);
}

Schema *schema_create(const FreshetSchema *definition, Failure *failure) {
    Schema *schema = NEW(Schema);
    schema->game = *definition;
    if (settle_schema(schema, failure)) return schema;
    schema_destroy(schema);
    return NULL;
}

void schema_destroy(Schema *schema) {
    if (!schema) return;
    arena_free(&schema->arena);
    free(schema);
}
