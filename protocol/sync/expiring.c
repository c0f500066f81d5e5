#include "protocol/sync/expiring.h"

#include "protocol/values/fields.h"
#include "protocol/values/value.h"
#include "support/memory.h"

static unsigned index_bits(const Schema *schema) {
    return bit_width(MAX(schema->event_count, 1) - 1);
}

PackedEvent expiring_pack(const Schema *schema, const FreshetField *event, FreshetValue conformed,
                          uint8_t storage[static RECORD_BYTES_MAX]) {
    BitWriter bits = {.capacity_bytes = RECORD_BYTES_MAX};
    bits.data = storage;
    write_bits(&bits, (uint64_t)(event - schema->game.events), index_bits(schema));
    field_write(&bits, event, conformed);
    size_t size_bits = bits_written(&bits);
    return (PackedEvent){bits_finish(&bits).data, size_bits};
}

bool expiring_write(ExpiringWriter *writer, PackedEvent event, Tick tick) {
    BitWriter *bits = &writer->bits;
    Tick ticks = bits_written(bits) ? tick - writer->tick : writer->tick - tick;
    if (bits_written(bits) + varying_bits(ticks, 0) + event.size_bits > bits->capacity_bytes * 8)
        return false;
    write_varying(bits, ticks, 0);
    copy_bits(bits, event.data, event.size_bits);
    writer->tick = tick;
    return true;
}

/* Every event has a one among its first bits, so the zeros that fill the last byte are none. */
static bool has_more(BitReader reader) {
    size_t left = bits_left(&reader);
    return !reader.failed && (left >= 8 || read_bits(&reader, (unsigned)left));
}

bool expiring_read(const Schema *schema, Tick packet_tick, Bytes bytes, Arena *arena,
                   ExpiringEvents *events) {
    *events = (ExpiringEvents){0};
    if (!bytes.size) return true;
    BitReader reader = {.bytes = bytes, .failed = bytes.size > PACKET_BYTES_MAX};
    ARRAY(ExpiringEvent) read = {0};
    for (uint64_t age = INT32_MAX; has_more(reader);) {
        uint64_t ticks = at_most(&reader, read_varying(&reader, 0), age);
        age = read.count ? age - ticks : ticks;
        uint64_t index = read_bits(&reader, index_bits(schema));
        reader.failed |= index >= schema->event_count || !schema->game.events[index].expires_ms;
        if (reader.failed) break;
        const FreshetField *field = &schema->game.events[index];
        FreshetValue value = value_from(field->name, field_read(&reader, field, arena));
        ARRAY_PUSH(read, (ExpiringEvent){field, packet_tick - (Tick)age, value});
    }
    if (!reader.failed && read.count) {
        ExpiringEvent *items = arena_allocate(arena, read.count, sizeof *items);
        *events =
            (ExpiringEvents){memcpy(items, read.items, read.count * sizeof *items), read.count};
    }
    free(read.items);
    return !reader.failed;
}
