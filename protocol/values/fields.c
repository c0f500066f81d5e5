#include "protocol/values/fields.h"

#include "protocol/values/conform.h"
#include "protocol/values/text.h"
#include "protocol/values/value.h"

enum {
    STEPS_ORDER = 5
};

typedef struct StepRange {
    int64_t low, high;
} StepRange;

static StepRange step_range(const FreshetField *field) {
    return (StepRange){field_steps(field, field->min), field_steps(field, field->max)};
}

static void write_steps(BitWriter *writer, const FreshetField *field, int64_t steps) {
    StepRange range = step_range(field);
    if (field_has_default_range(field))
        write_signed(writer, steps, STEPS_ORDER);
    else
        write_bits(writer, steps - range.low, bit_width(range.high - range.low));
}

static int64_t read_steps(BitReader *reader, const FreshetField *field) {
    StepRange range = step_range(field);
    uint64_t above_low = field_has_default_range(field)
                             ? (uint64_t)(read_signed(reader, STEPS_ORDER) - range.low)
                             : read_bits(reader, bit_width(range.high - range.low));
    return range.low + (int64_t)at_most(reader, above_low, range.high - range.low);
}

static void write_members(BitWriter *writer, const FreshetField *members, FreshetValue value) {
    for (size_t i = 0; i < value.length; i++) field_write(writer, &members[i], value.as.items[i]);
}

static bool write_presence(BitWriter *writer, FreshetValue value) {
    write_bits(writer, value.type != FRESHET_NONE, 1);
    return value.type != FRESHET_NONE;
}

static void write_list(BitWriter *writer, const FreshetField *field, FreshetValue list) {
    FreshetField item = field_item(field);
    write_bits(writer, list.length, bit_width(field->max_length));
    for (size_t i = 0; i < list.length; i++)
        if (write_presence(writer, list.as.items[i])) field_write(writer, &item, list.as.items[i]);
}

void field_write(BitWriter *writer, const FreshetField *field, FreshetValue value) {
    switch (field->type) {
    case FRESHET_NONE: break;
    case FRESHET_BOOL: write_bits(writer, value.as.boolean, 1); break;
    case FRESHET_INT: write_steps(writer, field, value.as.integer); break;
    case FRESHET_NUMBER: write_steps(writer, field, field_steps(field, value.as.number)); break;
    case FRESHET_ENTITY: write_varying(writer, value.as.entity, ENTITY_ID_ORDER); break;
    case FRESHET_STRUCT: write_members(writer, field->members, value); break;
    case FRESHET_STRING:
    case FRESHET_BYTES:
        write_bits(writer, value.length, bit_width(field->max_length));
        for (size_t i = 0; i < value.length; i++) write_bits(writer, value.as.bytes[i], 8);
        break;
    case FRESHET_LIST: write_list(writer, field, value); break;
    }
}

void fields_write(BitWriter *writer, const FreshetField *fields, const FreshetValue *values,
                  uint16_t *sizes_bits) {
    for (size_t i = 0; fields[i].name; i++) {
        bool is_present = write_presence(writer, values[i]);
        size_t start_bits = bits_written(writer);
        if (is_present) field_write(writer, &fields[i], values[i]);
        sizes_bits[i] = (uint16_t)(bits_written(writer) - start_bits);
    }
}

static FreshetValue read_value(BitReader *reader, const FreshetField *field, bool nested,
                               Arena *arena);

static size_t read_length(BitReader *reader, const FreshetField *field) {
    return at_most(reader, read_bits(reader, bit_width(field->max_length)), field->max_length);
}

static FreshetValue read_members(BitReader *reader, const FreshetField *members, Arena *arena) {
    size_t count = field_count(members);
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = freshet_named(members[i].name, read_value(reader, &members[i], true, arena));
    return value_struct(items, count);
}

static FreshetValue read_text(BitReader *reader, const FreshetField *field, Arena *arena) {
    size_t length = read_length(reader, field);
    uint8_t *bytes = arena_allocate(arena, length + 1, 1);
    for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)read_bits(reader, 8);
    if (field->type == FRESHET_BYTES) return freshet_bytes(bytes, length);
    if (!text_is_valid((Bytes){bytes, length})) reader->failed = true;
    return freshet_string((const char *)bytes);
}

static FreshetValue read_list(BitReader *reader, const FreshetField *field, bool nested,
                              Arena *arena) {
    size_t count = read_length(reader, field);
    FreshetField item = field_item(field);
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        if (read_bits(reader, 1))
            items[i] = read_value(reader, &item, true, arena);
        else if (nested)
            reader->failed = true;
    }
    return freshet_list(items, count);
}

static FreshetValue read_value(BitReader *reader, const FreshetField *field, bool nested,
                               Arena *arena) {
    switch (field->type) {
    case FRESHET_BOOL: return freshet_bool(read_bits(reader, 1));
    case FRESHET_INT:
    case FRESHET_NUMBER: return field_from_steps(field, read_steps(reader, field));
    case FRESHET_STRING:
    case FRESHET_BYTES: return read_text(reader, field, arena);
    case FRESHET_ENTITY:
        return freshet_reference(
            at_most(reader, read_varying(reader, ENTITY_ID_ORDER), SAFE_INTEGER_MAX));
    case FRESHET_LIST: return read_list(reader, field, nested, arena);
    case FRESHET_STRUCT: return read_members(reader, field->members, arena);
    default: return freshet_none();
    }
}

FreshetValue field_read(BitReader *reader, const FreshetField *field, Arena *arena) {
    return read_value(reader, field, true, arena);
}

const FreshetValue *fields_read(BitReader *reader, const FreshetField *fields, Arena *arena) {
    FreshetValue *values = arena_allocate(arena, field_count(fields), sizeof *values);
    for (size_t i = 0; fields[i].name; i++) {
        if (read_bits(reader, 1)) values[i] = read_value(reader, &fields[i], false, arena);
        values[i].name = fields[i].name;
    }
    return values;
}

static double members_bits_max(const FreshetField *members) {
    double bits = 0;
    for (; members->name; members++) bits += field_bits_max(members);
    return bits;
}

double field_bits_max(const FreshetField *field) {
    StepRange range = step_range(field);
    double length_bits = bit_width(field->max_length);
    switch (field->type) {
    case FRESHET_INT:
    case FRESHET_NUMBER:
        return field_has_default_range(field) ? varying_bits(-2 * range.low, STEPS_ORDER)
                                              : bit_width(range.high - range.low);
    case FRESHET_STRING:
    case FRESHET_BYTES: return length_bits + 8.0 * field->max_length;
    case FRESHET_ENTITY: return varying_bits(SAFE_INTEGER_MAX, ENTITY_ID_ORDER);
    case FRESHET_LIST: {
        double item_bits =
            field->item ? field_bits_max(field->item) : members_bits_max(field->members);
        return length_bits + field->max_length * (1 + item_bits);
    }
    case FRESHET_STRUCT: return members_bits_max(field->members);
    default: return 1;
    }
}

double fields_bits_max(const FreshetField *fields) {
    return (double)field_count(fields) + members_bits_max(fields);
}
