#include "protocol/sync/records.h"

#include "protocol/values/fields.h"

#include <string.h>

enum {
    SLOT_WIDTH_BITS = 4,
    CELL_WIDTH_BITS = 4,
    WITHIN_CELL_BITS = 8,
    CELL_STEPS = 1 << WITHIN_CELL_BITS,
    FIRST_CELL_ORDER = 3,
    AGE_ORDER = 1,
    SPEED_ORDER = 9,
    FACING_BITS = 16,
    ROTATION_BITS = 32,
    VECTOR_WIDTH_BITS = 5,
    END_OF_RECORDS = RECORD_LEAVE + 1,
};

static unsigned kind_bits(const Schema *schema) {
    return bit_width(schema->kind_count - 1);
}

static uint32_t kind_speed(const Schema *schema, uint32_t kind) {
    return speed_from_units(schema->game.kinds[kind].speed, &schema->space);
}

static bool is_whole(Point point, const Space *space) {
    return !((point.x | point.y | point.z) & (space->resolution - 1));
}

/* The low bits that a whole point leaves out. */
static unsigned fraction_bits(const Space *space) {
    return MIN(bit_width(space->resolution - 1), WITHIN_CELL_BITS);
}

static WorldCell cell_of(Point point) {
    return (WorldCell){(int16_t)(point.x >> WITHIN_CELL_BITS),
                       (int16_t)(point.y >> WITHIN_CELL_BITS),
                       (int16_t)(point.z >> WITHIN_CELL_BITS)};
}

static WorldCell last_cell_of(const Motion *motion) {
    return cell_of(motion->type == MOTION_WALK ? motion->vector : motion->from);
}

void extent_include(Extent *extent, uint32_t slot, const Motion *motion) {
    extent->highest_slot = MAX(extent->highest_slot, slot);
    if (motion) extent_include_cells(extent, cell_of(motion->from), last_cell_of(motion));
}

bool motion_is_plain_walk(const Motion *motion, const Schema *schema) {
    return motion->type == MOTION_WALK && !motion->teleport && !motion->has_facing &&
           !motion->rotation && is_whole(motion->vector, &schema->space) &&
           motion->speed == kind_speed(schema, 0);
}

/* A flat game's speeds are alike enough for one fixed code. */
static bool has_fixed_velocity_code(const Motion *motion, const Space *space) {
    return motion->type == MOTION_VELOCITY && !space->has_height;
}

static void write_point(BitWriter *bits, Point point, bool whole, const Space *space) {
    unsigned dropped_bits = whole ? fraction_bits(space) : 0,
             width = WITHIN_CELL_BITS - dropped_bits;
    uint32_t x = (uint8_t)point.x >> dropped_bits, y = (uint8_t)point.y >> dropped_bits,
             z = (uint8_t)point.z >> dropped_bits;
    write_bits(bits, x | (y | z << width) << width, (2 + space->has_height) * width);
}

/* Physics in whole steps a tick is common, and its vectors are multiples of the tick rate. */
static void write_vector(BitWriter *bits, Point vector, const Space *space) {
    int32_t rate = (int32_t)space->tick_rate;
    bool by_the_tick = !(vector.x % rate || vector.y % rate || vector.z % rate);
    int32_t unit = by_the_tick ? rate : 1;
    uint64_t x = sign_folded(vector.x / unit), y = sign_folded(vector.y / unit),
             z = sign_folded(vector.z / unit);
    unsigned width = bit_width(x | y | z);
    write_bits(bits, by_the_tick, 1);
    write_bits(bits, width, VECTOR_WIDTH_BITS);
    write_bits(bits, x | y << width, 2 * width);
    if (space->has_height) write_bits(bits, z != 0, 1);
    if (z) write_bits(bits, z, width);
}

static void write_facing(BitWriter *bits, const Motion *motion, const Space *space) {
    bool has_either = motion->has_facing || motion->rotation;
    unsigned dropped_bits = facing_dropped_bits(space);
    write_bits(bits, has_either, 1);
    if (has_either && space->has_rotation) write_bits(bits, motion->rotation != 0, 1);
    if (motion->rotation)
        write_bits(bits, motion->rotation, ROTATION_BITS);
    else if (motion->has_facing)
        write_bits(bits, motion->facing >> dropped_bits, FACING_BITS - dropped_bits);
}

static void write_walk(BitWriter *bits, const Schema *schema, const Record *record) {
    const Motion *walk = &record->motion;
    bool whole = is_whole(walk->vector, &schema->space);
    bool at_kind_speed = walk->speed == kind_speed(schema, record->kind);
    write_bits(bits, whole, 1);
    write_point(bits, walk->vector, whole, &schema->space);
    write_bits(bits, at_kind_speed, 1);
    if (at_kind_speed)
        write_bits(bits, record->kind, kind_bits(schema));
    else
        write_varying(bits, walk->speed, SPEED_ORDER);
}

static void write_velocity(BitWriter *bits, const Motion *motion, const Space *space) {
    if (has_fixed_velocity_code(motion, space)) {
        write_signed(bits, motion->vector.x, SPEED_ORDER);
        write_signed(bits, motion->vector.y, SPEED_ORDER);
        return;
    }
    write_vector(bits, motion->vector, space);
    if (motion->type != MOTION_ACCELERATED) return;
    bool is_gravity = point_equal(motion->acceleration, space->gravity);
    write_bits(bits, is_gravity, 1);
    if (!is_gravity) write_vector(bits, motion->acceleration, space);
}

static void write_motion(BitWriter *bits, const Schema *schema, Tick tick, const Record *record) {
    const Motion *motion = &record->motion;
    const Space *space = &schema->space;
    uint32_t age = tick - motion->start;
    if (motion->type == MOTION_REST) age = MIN(age, rest_age_ticks_max(space));
    write_varying(bits, age, AGE_ORDER);
    write_point(bits, motion->from, false, space);

    bool plain = motion_is_plain_walk(motion, schema);
    write_bits(bits, plain, 1);
    if (plain) {
        write_point(bits, motion->vector, true, space);
        return;
    }
    write_bits(bits, motion->type, 2);
    write_bits(bits, motion->teleport, 1);
    write_facing(bits, motion, space);
    if (motion->type == MOTION_WALK) write_walk(bits, schema, record);
    if (motion_is_open(motion)) write_velocity(bits, motion, space);
}

RecordBody record_body(const Schema *schema, Tick tick, const Record *record,
                       uint8_t storage[static RECORD_BYTES_MAX], BodySizes *sizes) {
    BitWriter bits = {.capacity_bytes = RECORD_BYTES_MAX};
    bits.data = storage;
    RecordBody body = {.type = record->type, .bits = storage};
    bool has_fields = record->type == RECORD_ENTER || record->type == RECORD_CHANGE;
    if (record->type == RECORD_ENTER) write_varying(&bits, record->id, ENTITY_ID_ORDER);
    if (has_fields) write_bits(&bits, record->kind, kind_bits(schema));
    if (record->type == RECORD_CHANGE) write_bits(&bits, record->has_motion, 1);
    size_t before_motion_bits = bits_written(&bits);
    if (record->has_motion) {
        write_motion(&bits, schema, tick, record);
        body.cells[0] = cell_of(record->motion.from);
        body.cells[1] = last_cell_of(&record->motion);
        body.cell_count = record->motion.type == MOTION_WALK ? 2 : 1;
    }
    sizes->motion_bits = (uint16_t)(bits_written(&bits) - before_motion_bits);
    if (has_fields)
        fields_write(&bits, schema->game.kinds[record->kind].fields, record->fields,
                     sizes->field_bits);
    body.size_bits = (uint16_t)bits_written(&bits);
    body.head =
        read_bits(&(BitReader){.bytes = bits_finish(&bits)}, MIN(body.size_bits, BITS_AT_ONCE_MAX));
    return body;
}

RecordWriter records_start(const Schema *schema, Tick tick, const Extent *extent, uint8_t *storage,
                           size_t capacity_bytes) {
    WorldCell first = extent->low, last = extent->high;
    Frame frame = {.schema = schema,
                   .tick = tick,
                   .first_cell = first,
                   .slot_bits = bit_width(extent->highest_slot | 1),
                   .cell_bits = bit_width(MAX(last.x - first.x, last.y - first.y)),
                   .height_bits = bit_width(last.z - first.z)};
    BitWriter bits = {.capacity_bytes = capacity_bytes};
    bits.data = storage;
    write_bits(&bits, frame.slot_bits - 1, SLOT_WIDTH_BITS);
    write_bits(&bits, frame.cell_bits, CELL_WIDTH_BITS);
    write_varying(&bits, first.x, FIRST_CELL_ORDER);
    write_varying(&bits, first.y, FIRST_CELL_ORDER);
    if (schema->space.has_height) {
        write_bits(&bits, frame.height_bits, CELL_WIDTH_BITS);
        write_varying(&bits, first.z, FIRST_CELL_ORDER);
    }
    return (RecordWriter){.frame = frame, .bits = bits};
}

static uint64_t cell_in_frame(const Frame *frame, WorldCell cell) {
    WorldCell first = frame->first_cell;
    uint64_t x = cell.x - first.x, y = cell.y - first.y, z = cell.z - first.z;
    return x | (y | z << frame->cell_bits) << frame->cell_bits;
}

/* This is a crowd's innermost loop. Its copies of the writer's members can stay in registers. */
size_t records_write_bodies(RecordWriter *writer, const SlotRecord *records, size_t count) {
    const Frame frame = writer->frame;
    BitWriter bits = writer->bits;
    size_t written = 0;
    for (; written < count; written++) {
        const SlotRecord record = records[written];
        const RecordBody *body = record.body;
        unsigned tag_bits = body->type + 1, head_bits = MIN(body->size_bits, BITS_AT_ONCE_MAX);
        unsigned is_enter = body->type == RECORD_ENTER,
                 own_bits = tag_bits + frame.slot_bits + is_enter;
        unsigned point_bits = 2 * frame.cell_bits + frame.height_bits,
                 cells_bits = body->cell_count * point_bits;
        if (bits_written(&bits) + own_bits + body->size_bits + cells_bits >
            8 * MIN(record.limit_bytes, bits.capacity_bytes))
            break;

        uint32_t slot_and_owned = record.slot | (is_enter & record.owned) << frame.slot_bits;
        write_bits(&bits, 1u << body->type | slot_and_owned << tag_bits, own_bits);
        write_bits(&bits, body->head, head_bits);
        if (body->size_bits > head_bits) {
            BitWriter copy = bits;
            copy_bits(&copy, body->bits + head_bits / 8, body->size_bits - head_bits);
            bits = copy;
        }
        if (!cells_bits) continue;
        write_bits(&bits, cell_in_frame(&frame, body->cells[0]), point_bits);
        uint64_t second = cell_in_frame(&frame, body->cells[1]) * (body->cell_count - 1u);
        write_bits(&bits, second, cells_bits - point_bits);
    }
    writer->bits = bits;
    writer->count += written;
    return written;
}

bool record_write(RecordWriter *writer, const Record *record, size_t limit_bytes) {
    uint8_t storage[RECORD_BYTES_MAX];
    RecordBody body =
        record_body(writer->frame.schema, writer->frame.tick, record, storage, &(BodySizes){0});
    SlotRecord only = {&body, (uint16_t)record->slot, (uint16_t)MIN(limit_bytes, UINT16_MAX),
                       record->owned};
    return records_write_bodies(writer, &only, 1);
}

Bytes records_finish(RecordWriter *writer) {
    return writer->count ? bits_finish(&writer->bits) : (Bytes){writer->bits.data, 0};
}

/* Within its cell, until read_cell has moved it there. */
static Point read_point(BitReader *bits, bool whole, const Space *space) {
    unsigned dropped_bits = whole ? fraction_bits(space) : 0,
             width = WITHIN_CELL_BITS - dropped_bits;
    Point point = {.x = (int32_t)read_bits(bits, width) << dropped_bits};
    point.y = (int32_t)read_bits(bits, width) << dropped_bits;
    if (space->has_height) point.z = (int32_t)read_bits(bits, width) << dropped_bits;
    return point;
}

static void read_cell_axis(BitReader *bits, int16_t first, unsigned width, int32_t *steps) {
    uint64_t cell = first + read_bits(bits, width);
    *steps = (int32_t)at_most(bits, cell * CELL_STEPS + *steps, WORLD_STEPS_MAX);
}

static void read_cell(BitReader *bits, const Frame *frame, Point *point) {
    read_cell_axis(bits, frame->first_cell.x, frame->cell_bits, &point->x);
    read_cell_axis(bits, frame->first_cell.y, frame->cell_bits, &point->y);
    if (frame->schema->space.has_height)
        read_cell_axis(bits, frame->first_cell.z, frame->height_bits, &point->z);
}

static uint32_t read_kind(BitReader *bits, const Schema *schema) {
    return (uint32_t)at_most(bits, read_bits(bits, kind_bits(schema)), schema->kind_count - 1);
}

static uint32_t read_speed(BitReader *bits, const Schema *schema) {
    if (read_bits(bits, 1)) return kind_speed(schema, read_kind(bits, schema));
    return (uint32_t)at_most(bits, read_varying(bits, SPEED_ORDER), SPEED_STEPS_MAX);
}

static int32_t within_speed(BitReader *bits, int64_t steps) {
    uint64_t above_lowest = steps + SPEED_STEPS_MAX;
    return (int32_t)at_most(bits, above_lowest, UINT64_C(2) * SPEED_STEPS_MAX) - SPEED_STEPS_MAX;
}

static Point read_vector(BitReader *bits, const Space *space) {
    int64_t unit = read_bits(bits, 1) ? space->tick_rate : 1;
    unsigned width = (unsigned)read_bits(bits, VECTOR_WIDTH_BITS);
    Point vector = {.x = within_speed(bits, unit * sign_unfolded(read_bits(bits, width)))};
    vector.y = within_speed(bits, unit * sign_unfolded(read_bits(bits, width)));
    if (space->has_height && read_bits(bits, 1))
        vector.z = within_speed(bits, unit * sign_unfolded(read_bits(bits, width)));
    return vector;
}

static void read_velocity(BitReader *bits, Motion *motion, const Space *space) {
    if (has_fixed_velocity_code(motion, space)) {
        motion->vector.x = within_speed(bits, read_signed(bits, SPEED_ORDER));
        motion->vector.y = within_speed(bits, read_signed(bits, SPEED_ORDER));
        return;
    }
    motion->vector = read_vector(bits, space);
    if (motion->type == MOTION_ACCELERATED)
        motion->acceleration = read_bits(bits, 1) ? space->gravity : read_vector(bits, space);
}

static void read_facing(BitReader *bits, Motion *motion, const Space *space) {
    unsigned dropped_bits = facing_dropped_bits(space);
    if (!read_bits(bits, 1)) return;
    motion->has_facing = !space->has_rotation || !read_bits(bits, 1);
    if (motion->has_facing)
        motion->facing = (uint16_t)(read_bits(bits, FACING_BITS - dropped_bits) << dropped_bits);
    else
        motion->rotation = (PackedRotation)read_bits(bits, ROTATION_BITS);
}

static Motion read_motion(BitReader *bits, const Frame *frame) {
    const Space *space = &frame->schema->space;
    Motion motion = {.type = MOTION_WALK};
    motion.start = frame->tick - (Tick)at_most(bits, read_varying(bits, AGE_ORDER), INT32_MAX);
    motion.from = read_point(bits, false, space);
    if (read_bits(bits, 1)) {
        motion.vector = read_point(bits, true, space);
        motion.speed = kind_speed(frame->schema, 0);
        return motion;
    }
    motion.type = (uint8_t)read_bits(bits, 2);
    motion.teleport = read_bits(bits, 1);
    read_facing(bits, &motion, space);
    if (motion.type == MOTION_WALK) {
        motion.vector = read_point(bits, read_bits(bits, 1), space);
        motion.speed = read_speed(bits, frame->schema);
    }
    if (motion_is_open(&motion)) read_velocity(bits, &motion, space);
    return motion;
}

static unsigned read_tag(BitReader *bits) {
    for (unsigned zeros = 0; zeros < END_OF_RECORDS && bits_left(bits); zeros++)
        if (read_bits(bits, 1)) return zeros;
    return END_OF_RECORDS;
}

static Record read_record(BitReader *bits, const Frame *frame, RecordType type, Arena *arena) {
    bool is_enter = type == RECORD_ENTER;
    bool has_fields = is_enter || type == RECORD_CHANGE;
    Record record = {.type = type, .has_motion = type != RECORD_LEAVE};
    record.slot = (uint32_t)read_bits(bits, frame->slot_bits);
    if (is_enter) record.owned = read_bits(bits, 1);
    if (is_enter) record.id = at_most(bits, read_varying(bits, ENTITY_ID_ORDER), SAFE_INTEGER_MAX);
    if (has_fields) record.kind = read_kind(bits, frame->schema);
    if (type == RECORD_CHANGE) record.has_motion = read_bits(bits, 1);
    if (record.has_motion) record.motion = read_motion(bits, frame);
    if (has_fields)
        record.fields = fields_read(bits, frame->schema->game.kinds[record.kind].fields, arena);
    if (record.has_motion) read_cell(bits, frame, &record.motion.from);
    if (record.motion.type == MOTION_WALK) read_cell(bits, frame, &record.motion.vector);
    return record;
}

static int16_t read_first_cell(BitReader *bits) {
    uint64_t cell = read_varying(bits, FIRST_CELL_ORDER);
    return (int16_t)at_most(bits, cell, WORLD_STEPS_MAX / CELL_STEPS);
}

bool records_read(const Schema *schema, Tick tick, Bytes bytes, Arena *arena,
                  const Record **records, size_t *count) {
    *records = NULL;
    *count = 0;
    if (!bytes.size) return true;
    BitReader bits = {.bytes = bytes};
    Frame frame = {.schema = schema, .tick = tick};
    frame.slot_bits = (unsigned)read_bits(&bits, SLOT_WIDTH_BITS) + 1;
    frame.cell_bits = (unsigned)read_bits(&bits, CELL_WIDTH_BITS);
    frame.first_cell.x = read_first_cell(&bits);
    frame.first_cell.y = read_first_cell(&bits);
    if (schema->space.has_height) {
        frame.height_bits = (unsigned)read_bits(&bits, CELL_WIDTH_BITS);
        frame.first_cell.z = read_first_cell(&bits);
    }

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
