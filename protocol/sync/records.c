#include "protocol/sync/records.h"

#include "protocol/bounds.h"
#include "protocol/sync/fields.h"

#include <math.h>
#include <string.h>

enum {
    SLOT_WIDTH_BITS = 4,
    SPAN_WIDTH_BITS = 5,
    FRACTION_BITS = 3,
    ORIGIN_STEP = 32 * EIGHTHS_PER_UNIT,
    ORIGIN_ORDER = 3,
    AGE_ORDER = 1,
    SPEED_ORDER = 9,
    COORDINATE_MAX = WORLD_UNITS_MAX * EIGHTHS_PER_UNIT,
    END_OF_RECORDS = RECORD_LEAVE + 1,
    /* The frame (61), tag and slot (19), id (100), kind and owned (9), and motion (208). */
    FIXED_BITS_MAX = 400,
};

double record_bytes_max(const FreshetKind *kind) {
    return ceil((FIXED_BITS_MAX + fields_bits_max(kind->fields)) / 8);
}

static void extent_include_point(Extent *extent, Point point) {
    if (!extent->has_points) extent->low = extent->high = point;
    extent->has_points = true;
    extent->low = (Point){MIN(extent->low.x, point.x), MIN(extent->low.y, point.y)};
    extent->high = (Point){MAX(extent->high.x, point.x), MAX(extent->high.y, point.y)};
}

void extent_include(Extent *extent, uint32_t slot, const Motion *motion) {
    extent->highest_slot = MAX(extent->highest_slot, slot);
    if (motion) extent_include_point(extent, motion->from);
    if (motion && motion->type == MOTION_WALK) extent_include_point(extent, motion->vector);
}

static Frame frame_start(const Schema *schema, Tick tick) {
    return (Frame){.schema = schema,
                   .tick = tick,
                   .running_speed = speed_from_units(schema->game.kinds[0].speed)};
}

static unsigned kind_bits(const Frame *frame) {
    return bit_width(frame->schema->kind_count - 1);
}

bool motion_is_plain_walk(const Motion *motion, uint32_t speed) {
    return motion->type == MOTION_WALK && motion->speed == speed && !motion->teleport &&
           !motion->has_facing && motion->vector.x % EIGHTHS_PER_UNIT == 0 &&
           motion->vector.y % EIGHTHS_PER_UNIT == 0;
}

RecordWriter records_start(const Schema *schema, Tick tick, const Extent *extent, uint8_t *storage,
                           size_t capacity_bytes) {
    RecordWriter writer = {.frame = frame_start(schema, tick),
                           .bits = {.data = storage, .capacity_bytes = capacity_bytes}};
    Frame *frame = &writer.frame;
    Point steps = {extent->low.x / ORIGIN_STEP, extent->low.y / ORIGIN_STEP};
    frame->origin = (Point){steps.x * ORIGIN_STEP, steps.y * ORIGIN_STEP};
    int32_t span = MAX(extent->high.x - frame->origin.x, extent->high.y - frame->origin.y);
    frame->span_bits = bit_width(span >> FRACTION_BITS);
    frame->slot_bits = bit_width(extent->highest_slot | 1);

    write_bits(&writer.bits, frame->slot_bits - 1, SLOT_WIDTH_BITS);
    write_bits(&writer.bits, frame->span_bits, SPAN_WIDTH_BITS);
    write_varying(&writer.bits, steps.x, ORIGIN_ORDER);
    write_varying(&writer.bits, steps.y, ORIGIN_ORDER);
    return writer;
}

/* A whole point drops all the fraction's bits, and any other none. */
static void write_point(BitWriter *bits, const Frame *frame, Point point, unsigned dropped_bits) {
    unsigned width = frame->span_bits + FRACTION_BITS - dropped_bits;
    uint64_t x = (point.x - frame->origin.x) >> dropped_bits;
    uint64_t y = (point.y - frame->origin.y) >> dropped_bits;
    write_bits(bits, x | y << width, 2 * width);
}

static void write_motion(BitWriter *bits, Frame *frame, const Motion *motion) {
    uint32_t age = frame->tick - motion->start;
    if (motion->type == MOTION_REST) age = MIN(age, REST_AGE_TICKS_MAX);
    write_varying(bits, age, AGE_ORDER);
    write_point(bits, frame, motion->from, 0);

    bool plain = motion_is_plain_walk(motion, frame->running_speed);
    write_bits(bits, plain, 1);
    if (plain) {
        write_point(bits, frame, motion->vector, FRACTION_BITS);
        return;
    }
    write_bits(bits, motion->type, 2);
    write_bits(bits, motion->teleport, 1);
    write_bits(bits, motion->has_facing, 1);
    if (motion->has_facing) write_bits(bits, motion->facing, 16);
    if (motion->type == MOTION_WALK) {
        write_point(bits, frame, motion->vector, 0);
        write_varying(bits, motion->speed, SPEED_ORDER);
        frame->running_speed = motion->speed;
    } else if (motion->type == MOTION_VELOCITY) {
        write_signed(bits, motion->vector.x, SPEED_ORDER);
        write_signed(bits, motion->vector.y, SPEED_ORDER);
    }
}

bool record_write(RecordWriter *writer, const Record *record, size_t limit_bytes) {
    RecordWriter checkpoint = *writer;
    BitWriter *bits = &writer->bits;
    Frame *frame = &writer->frame;
    bool is_enter = record->type == RECORD_ENTER;
    bool has_fields = is_enter || record->type == RECORD_CHANGE;

    write_unary(bits, record->type);
    write_bits(bits, record->slot, frame->slot_bits);
    if (is_enter) write_varying(bits, record->id, ENTITY_ID_ORDER);
    if (has_fields) {
        write_bits(bits, record->kind, kind_bits(frame));
        write_bits(bits, is_enter ? record->owned : record->has_motion, 1);
    }
    if (record->has_motion) write_motion(bits, frame, &record->motion);
    if (has_fields)
        fields_write(bits, frame->schema->game.kinds[record->kind].fields, record->fields);
    writer->count++;

    if (bytes_written(bits) <= MIN(limit_bytes, bits->capacity_bytes)) return true;
    *writer = checkpoint;
    return false;
}

Bytes records_finish(RecordWriter *writer) {
    return writer->count ? bits_finish(&writer->bits) : (Bytes){writer->bits.data, 0};
}

static int32_t read_coordinate(BitReader *bits, const Frame *frame, int32_t origin,
                               unsigned dropped_bits) {
    uint64_t offset = read_bits(bits, frame->span_bits + FRACTION_BITS - dropped_bits);
    return (int32_t)at_most(bits, origin + (offset << dropped_bits), COORDINATE_MAX);
}

static Point read_point(BitReader *bits, const Frame *frame, unsigned dropped_bits) {
    int32_t x = read_coordinate(bits, frame, frame->origin.x, dropped_bits);
    return (Point){x, read_coordinate(bits, frame, frame->origin.y, dropped_bits)};
}

static int32_t read_velocity(BitReader *bits) {
    uint64_t above_lowest = read_signed(bits, SPEED_ORDER) + SPEED_EIGHTHS_MAX;
    return (int32_t)at_most(bits, above_lowest, UINT64_C(2) * SPEED_EIGHTHS_MAX) -
           SPEED_EIGHTHS_MAX;
}

static Motion read_motion(BitReader *bits, Frame *frame) {
    Motion motion = {.type = MOTION_WALK};
    motion.start = frame->tick - (Tick)at_most(bits, read_varying(bits, AGE_ORDER), INT32_MAX);
    motion.from = read_point(bits, frame, 0);
    if (read_bits(bits, 1)) {
        motion.vector = read_point(bits, frame, FRACTION_BITS);
        motion.speed = frame->running_speed;
        return motion;
    }
    motion.type = (uint8_t)at_most(bits, read_bits(bits, 2), MOTION_VELOCITY);
    motion.teleport = read_bits(bits, 1);
    motion.has_facing = read_bits(bits, 1);
    if (motion.has_facing) motion.facing = (uint16_t)read_bits(bits, 16);
    if (motion.type == MOTION_WALK) {
        motion.vector = read_point(bits, frame, 0);
        motion.speed = (uint32_t)at_most(bits, read_varying(bits, SPEED_ORDER), SPEED_EIGHTHS_MAX);
        frame->running_speed = motion.speed;
    } else if (motion.type == MOTION_VELOCITY) {
        motion.vector.x = read_velocity(bits);
        motion.vector.y = read_velocity(bits);
    }
    return motion;
}

static unsigned read_tag(BitReader *bits) {
    for (unsigned zeros = 0; zeros < END_OF_RECORDS && bits_left(bits); zeros++)
        if (read_bits(bits, 1)) return zeros;
    return END_OF_RECORDS;
}

static Record read_record(BitReader *bits, Frame *frame, RecordType type, Arena *arena) {
    bool is_enter = type == RECORD_ENTER;
    bool has_fields = is_enter || type == RECORD_CHANGE;
    Record record = {.type = type, .has_motion = type != RECORD_LEAVE};
    record.slot = (uint32_t)read_bits(bits, frame->slot_bits);
    if (is_enter) record.id = at_most(bits, read_varying(bits, ENTITY_ID_ORDER), SAFE_INTEGER_MAX);
    if (has_fields) {
        uint64_t kind = read_bits(bits, kind_bits(frame));
        record.kind = (uint32_t)at_most(bits, kind, frame->schema->kind_count - 1);
        *(is_enter ? &record.owned : &record.has_motion) = read_bits(bits, 1);
    }
    if (record.has_motion) record.motion = read_motion(bits, frame);
    if (has_fields)
        record.fields = fields_read(bits, frame->schema->game.kinds[record.kind].fields, arena);
    return record;
}

static int32_t read_origin(BitReader *bits) {
    uint64_t steps = read_varying(bits, ORIGIN_ORDER);
    return (int32_t)at_most(bits, steps, COORDINATE_MAX / ORIGIN_STEP) * ORIGIN_STEP;
}

bool records_read(const Schema *schema, Tick tick, Bytes bytes, Arena *arena,
                  const Record **records, size_t *count) {
    *records = NULL;
    *count = 0;
    if (!bytes.size) return true;
    BitReader bits = {.bytes = bytes};
    Frame frame = frame_start(schema, tick);
    frame.slot_bits = (unsigned)read_bits(&bits, SLOT_WIDTH_BITS) + 1;
    frame.span_bits = (unsigned)read_bits(&bits, SPAN_WIDTH_BITS);
    frame.origin.x = read_origin(&bits);
    frame.origin.y = read_origin(&bits);

    Record *read = NULL;
    size_t used = 0, capacity = 0, counted_bits = 0;
    for (unsigned tag; (tag = read_tag(&bits)) != END_OF_RECORDS; used++) {
        if (used == capacity) {
            capacity = capacity ? 2 * capacity : bytes.size / 6 + 1;
            Record *larger = arena_allocate(arena, capacity, sizeof *larger);
            read = used ? memcpy(larger, read, used * sizeof *read) : larger;
        }
        read[used] = read_record(&bits, &frame, tag, arena);
        read[used].size_bits = (uint16_t)(bits.position_bits - counted_bits);
        counted_bits = bits.position_bits;
    }
    if (bits.failed) return false;
    *records = read;
    *count = used;
    return true;
}
