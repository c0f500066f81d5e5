#include "protocol/sync/input.h"

#include "protocol/bounds.h"
#include "protocol/values/conform.h"
#include "protocol/values/fields.h"
#include "protocol/values/value.h"
#include "support/numbers.h"

enum {
    NEAR_ORDER = 3,
    BACKLOG_BYTES_MAX = 400 /* A message takes no further change once it would pass this. */
};

static bool is_numeric(const FreshetField *field) {
    return field->type == FRESHET_INT || field->type == FRESHET_NUMBER;
}

static int64_t steps_of(const FreshetField *field, FreshetValue value) {
    return field->type == FRESHET_INT ? value.as.integer : field_steps(field, value.as.number);
}

static size_t value_bits(const FreshetField *field, FreshetValue value) {
    BitWriter counter = {0};
    field_write(&counter, field, value);
    return bits_written(&counter);
}

static void write_member(BitWriter *writer, const FreshetField *field, FreshetValue before,
                         FreshetValue value) {
    bool differs = !value_equal(before, value);
    write_bits(writer, differs, 1);
    if (!differs || field->type == FRESHET_BOOL) return;
    if (is_numeric(field)) {
        int64_t away = steps_of(field, value) - steps_of(field, before);
        bool is_near = varying_bits(sign_folded(away), NEAR_ORDER) < value_bits(field, value);
        write_bits(writer, is_near, 1);
        if (is_near) {
            write_signed(writer, away, NEAR_ORDER);
            return;
        }
    }
    field_write(writer, field, value);
}

static FreshetValue read_member(BitReader *reader, const FreshetField *field, FreshetValue before,
                                Arena *arena) {
    if (!read_bits(reader, 1)) return before;
    if (field->type == FRESHET_BOOL) return freshet_bool(!before.as.boolean);
    if (!is_numeric(field) || !read_bits(reader, 1)) return field_read(reader, field, arena);
    int64_t low = field_steps(field, field->min), high = field_steps(field, field->max);
    int64_t steps = steps_of(field, before) + read_signed(reader, NEAR_ORDER);
    return field_from_steps(field, low + (int64_t)at_most(reader, steps - low, high - low));
}

/* Returns how many it wrote. */
static size_t write_changes(BitWriter *writer, const FreshetField *input,
                            const InputMessage *message, FreshetValue zero) {
    size_t count = 0;
    for (; count < MIN(message->count, INPUT_CHANGES_MAX); count++) {
        const InputChange *change = &message->changes[count];
        FreshetValue before = count ? change[-1].value : zero;
        BitWriter checkpoint = *writer;
        write_bits(writer, 1, 1);
        if (count && message->has_ticks) write_varying(writer, change->tick - change[-1].tick, 0);
        for (size_t i = 0; i < zero.length; i++)
            write_member(writer, &input->members[i], before.as.items[i], change->value.as.items[i]);
        if (!count || bytes_written(writer) <= BACKLOG_BYTES_MAX) continue;
        *writer = checkpoint;
        break;
    }
    return count;
}

Bytes input_encode(const FreshetField *input, InputMessage *message, Buffer *out) {
    uint8_t storage[INPUT_BYTES_MAX];
    BitWriter writer = {.data = storage, .capacity_bytes = sizeof storage};
    const InputChange *first = message->changes;
    Arena arena = {0};
    message->count = write_changes(&writer, input, message, value_zero(input, &arena));
    arena_free(&arena);
    Bytes bits = bits_finish(&writer);
    FreshetValue items[] = {freshet_int(first->number),
                            freshet_int(first[message->count - 1].commands_before),
                            freshet_bytes(bits.data, bits.size), freshet_int(first->tick)};
    return message_encode(out, MESSAGE_INPUT,
                          freshet_list(items, COUNT_OF(items) - !message->has_ticks),
                          STRUCTS_AS_ARRAYS);
}

static FreshetValue read_members(BitReader *reader, const FreshetField *input, FreshetValue before,
                                 Arena *arena) {
    FreshetValue *members = arena_allocate(arena, before.length, sizeof *members);
    for (size_t i = 0; i < before.length; i++) {
        const FreshetField *field = &input->members[i];
        members[i] = value_from(field->name, read_member(reader, field, before.as.items[i], arena));
    }
    return value_from(input->name, value_struct(members, before.length));
}

/* Returns how many there were, or 0 if they are unreadable. `changes[0]` has all but its value. */
static size_t read_changes(BitReader *reader, const FreshetField *input, bool has_ticks,
                           InputChange *changes, Arena *arena) {
    InputChange next = changes[0];
    next.value = value_zero(input, arena);
    size_t count = 0;
    while (bits_left(reader) && read_bits(reader, 1)) {
        if (count == INPUT_CHANGES_MAX || (count && !++next.number)) return 0;
        if (count && has_ticks)
            next.tick += (Tick)at_most(reader, read_varying(reader, 0), UINT32_MAX);
        next.value = read_members(reader, input, next.value, arena);
        changes[count++] = next;
    }
    return reader->failed || bits_left(reader) >= 8 ? 0 : count;
}

bool input_decode(const FreshetField *input, Items items, Arena *arena, InputMessage *message) {
    InputChange first = {.number = take_u32(&items)};
    first.commands_before = take_u32(&items);
    FreshetValue body = take_value(&items);
    bool has_ticks = items.left && items.next->type == FRESHET_INT;
    if (has_ticks) first.tick = take_u32(&items);
    if (items.failed) return false;

    bool is_plain = body.type != FRESHET_BYTES;
    size_t capacity = is_plain ? 1 : MIN(8 * (size_t)body.length + 1, INPUT_CHANGES_MAX);
    InputChange *changes = arena_allocate(arena, capacity, sizeof *changes);
    changes[0] = first;
    *message = (InputMessage){has_ticks, changes, 1, body, is_plain};
    if (!is_plain)
        message->count = read_changes(&(BitReader){.bytes = value_bytes(body)}, input, has_ticks,
                                      changes, arena);
    return message->count;
}

size_t input_size_bytes(const FreshetField *input, FreshetValue value) {
    return (1 + 2 * (size_t)value.length + value_bits(input, value) + 7) / 8;
}

static size_t item_count(FreshetValue value) {
    return value_has_items(value) ? value.length : 0;
}

static FreshetValue item_at(FreshetValue value, size_t index) {
    return index < item_count(value) ? value.as.items[index] : freshet_none();
}

bool input_has_blip(FreshetValue first, FreshetValue middle, FreshetValue last) {
    size_t count = MAX(item_count(first), item_count(middle));
    for (size_t i = 0; i < count; i++)
        if (input_has_blip(item_at(first, i), item_at(middle, i), item_at(last, i))) return true;
    bool is_zero = value_is_zero(middle);
    return !count && value_is_zero(first) != is_zero && value_is_zero(last) != is_zero;
}

bool input_has_edge(FreshetValue before, FreshetValue after) {
    return input_has_blip(before, after, before);
}
