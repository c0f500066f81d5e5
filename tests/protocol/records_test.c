#include "protocol/bounds.h"
#include "protocol/sync/records.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "support/memory.h"
#include "tests/helpers/check.h"
#include "tests/helpers/samples.h"
#include "tests/helpers/sandbox.h"

#include <string.h>

enum {
    TICK = 100, /* So that most starts lie before the wrap. */
    RECORDS_MAX = 8
};

static const FreshetField extremes[] = {
    {.name = "wide", .type = FRESHET_INT, .min = -SAFE_INTEGER_MAX, .max = SAFE_INTEGER_MAX},
    {.name = "fine", .type = FRESHET_NUMBER, .step = 1e-6},
    {.name = "thirds", .type = FRESHET_NUMBER, .min = -1e14, .max = 1e14, .step = 1.0 / 3},
    {.name = "coarse", .type = FRESHET_NUMBER, .min = 3, .max = 1000, .step = 7},
    {.name = "fixed", .type = FRESHET_NUMBER, .min = 0.1, .max = 0.2, .step = 1},
    {.name = "long", .type = FRESHET_BYTES, .max_length = 512},
    {0}};

static Schema *schema;
static Arena arena;
static Random source = {1};
static uint8_t storage[RECORDS_MAX * RECORD_BYTES_MAX];

/* The first is a flat game's, and the default. */
static const FreshetSchema MEASURES[] = {
    {0},
    {.tick_rate = 10, .resolution = 1, .gravity = {0, 30}, .rotation = true},
    {.tick_rate = 128, .axes = 3, .resolution = 1024},
    {.tick_rate = 240, .axes = 3, .resolution = 64, .gravity = {0, 0, -25}, .rotation = true}};

static void use_measures(size_t round) {
    const FreshetKind *kinds = sandbox.kinds;
    FreshetSchema game = MEASURES[round % COUNT_OF(MEASURES)];
    game.id = "records";
    game.kinds =
        FRESHET_KINDS(kinds[0], kinds[1], kinds[2], {.name = "extremes", .fields = extremes});
    if (schema) schema_destroy(schema);
    Failure failure;
    schema = schema_create(&game, &failure);
    cr_assert(schema, "%s", failure.text);
}

static void set_up(void) {
    use_measures(0);
}

TestSuite(records, .init = set_up);

/* Of any magnitude. */
static uint32_t up_to(uint32_t max) {
    uint32_t shift = random_below(&source, bit_width(max));
    return random_below(&source, max + 1) >> shift;
}

static Point any_point(void) {
    int32_t mask = up_to(1) ? -1 : -schema->space.resolution, x = (int32_t)up_to(WORLD_STEPS_MAX);
    int32_t z = schema->space.has_height ? (int32_t)up_to(WORLD_STEPS_MAX) : 0;
    return (Point){x & mask, (int32_t)up_to(WORLD_STEPS_MAX) & mask, z & mask};
}

static Point any_vector(void) {
    int32_t unit = up_to(1) ? 1 : (int32_t)schema->space.tick_rate, parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = (int32_t)up_to(SPEED_STEPS_MAX) / unit * unit;
        if (up_to(1)) parts[i] = -parts[i];
    }
    return (Point){parts[0], parts[1], schema->space.has_height ? parts[2] : 0};
}

static Motion any_motion(void) {
    const Space *space = &schema->space;
    Motion motion = {.type = (uint8_t)random_below(&source, 4)};
    motion.from = any_point();
    motion.teleport = !up_to(3);
    motion.has_facing = !up_to(3);
    if (motion.has_facing)
        motion.facing = (uint16_t)(up_to(UINT16_MAX) << facing_dropped_bits(space));
    else if (space->has_rotation && up_to(1))
        motion.rotation = (PackedRotation)random_next(&source);
    motion.start = TICK - up_to(motion.type == MOTION_REST ? rest_age_ticks_max(space) : INT32_MAX);
    if (motion.type == MOTION_WALK) {
        motion.vector = any_point();
        motion.speed = up_to(1) ? speed_from_units(100, space) : up_to(SPEED_STEPS_MAX);
    }
    if (motion_is_open(&motion)) motion.vector = any_vector();
    if (motion.type == MOTION_ACCELERATED)
        motion.acceleration = up_to(1) ? space->gravity : any_vector();
    return motion;
}

static FreshetValue conformed(const FreshetField *field, FreshetValue value) {
    Failure failure;
    if (!value_conform(field, value, &arena, &value, &failure)) cr_assert_fail("%s", failure.text);
    return value;
}

static const FreshetValue *any_fields(const FreshetField *fields) {
    FreshetValue *values = arena_allocate(&arena, field_count(fields), sizeof *values);
    for (size_t i = 0; fields[i].name; i++) {
        if (!up_to(7)) continue;
        values[i] = conformed(&fields[i], sample_value(&source, &fields[i], &arena));
        if (values[i].type == FRESHET_LIST && values[i].length && up_to(1))
            *(FreshetValue *)values[i].as.items = freshet_none();
    }
    return values;
}

static Record any_record(void) {
    Record record = {.type = random_below(&source, 4)};
    record.slot = up_to(SLOTS_MAX - 1);
    record.has_motion = record.type == RECORD_CHANGE ? up_to(1) : record.type != RECORD_LEAVE;
    if (record.has_motion) record.motion = any_motion();
    if (record.type == RECORD_MOVE || record.type == RECORD_LEAVE) return record;
    record.kind = random_below(&source, (uint32_t)schema->kind_count);
    record.fields = any_fields(schema->game.kinds[record.kind].fields);
    if (record.type == RECORD_CHANGE) return record;
    record.id = random_next(&source) & SAFE_INTEGER_MAX;
    record.owned = up_to(1);
    return record;
}

static RecordWriter writer_for(const Record *records, size_t count) {
    Extent extent = {0};
    for (size_t i = 0; i < count; i++)
        extent_include(&extent, records[i].slot, records[i].has_motion ? &records[i].motion : NULL);
    return records_start(schema, TICK, &extent, storage, sizeof storage);
}

static Bytes write_all(const Record *records, size_t count) {
    RecordWriter writer = writer_for(records, count);
    for (size_t i = 0; i < count; i++) record_write(&writer, &records[i], SIZE_MAX);
    assert_int(writer.count, count);
    return records_finish(&writer);
}

static void assert_same(const Record *read, const Record *written) {
    assert_int(read->type, written->type);
    assert_int(read->slot, written->slot);
    assert_int(read->kind, written->kind);
    assert_int(read->id, written->id);
    assert_int(read->owned, written->owned);
    assert_int(read->has_motion, written->has_motion);
    assert_int(motion_equal(&read->motion, &written->motion), true);
    assert_int(read->motion.start, written->motion.start);
    assert_int(read->motion.teleport, written->motion.teleport);
    for (size_t i = 0; written->fields && i < schema->field_counts[written->kind]; i++)
        assert_int(value_equal(read->fields[i], written->fields[i]), true);
}

static void assert_reads_back(Bytes bytes, const Record *written, size_t written_count) {
    const Record *read;
    size_t count;
    cr_assert(records_read(schema, TICK, bytes, &arena, &read, &count));
    assert_int(count, written_count);
    for (size_t i = 0; i < written_count; i++) assert_same(&read[i], &written[i]);
}

Test(records, of_every_shape_survive_a_round_trip) {
    for (size_t round = 0; round < 3000; round++) {
        if (round % 750 == 0) use_measures(round / 750);
        Record records[RECORDS_MAX];
        size_t count = round % RECORDS_MAX;
        for (size_t i = 0; i < count; i++) records[i] = any_record();
        assert_reads_back(write_all(records, count), records, count);
        arena_clear(&arena);
    }
}

Test(records, a_walk_has_the_documented_bits) {
    Record walk = {.slot = 5,
                   .has_motion = true,
                   .motion = {.type = MOTION_WALK,
                              .from = {800, 804},
                              .vector = {960, 784},
                              .speed = 800,
                              .start = TICK - 1}};
    const char *expected = "0100"
                           "0000"
                           "1110"
                           "1110" /* 3 slot bits, no cell bits, first cell 3, 3 */
                           "1"
                           "101"
                           "11" /* move, slot 5, age 1 */
                           "00000100"
                           "00100100" /* from 32, 36 eighths */
                           "1"
                           "00011"
                           "01000"
                           "0000000"; /* plain, to 24, 2 units; padding */
    Bytes bytes = write_all(&walk, 1);
    Buffer bits = {0};
    for (size_t i = 0; i < bytes.size * 8; i++)
        buffer_printf(&bits, "%d", bytes.data[i / 8] >> i % 8 & 1);
    assert_text(buffer_text(&bits), expected);
    buffer_free(&bits);
}

Test(records, a_walk_at_its_own_kinds_speed_does_not_spell_the_speed_out) {
    Schema *two = schema_create(
        &(FreshetSchema){.id = "two",
                         .kinds = FRESHET_KINDS({.name = "tree"}, {.name = "wolf", .speed = 333})},
        &(Failure){0});
    Record walk = {.kind = 1,
                   .has_motion = true,
                   .motion = {.type = MOTION_WALK, .speed = 8 * 333, .start = TICK}};
    RecordWriter writer = records_start(two, TICK, &(Extent){0}, storage, sizeof storage);
    record_write(&writer, &walk, SIZE_MAX);
    const Record *read;
    cr_assert(records_read(two, TICK, records_finish(&writer), &arena, &read, &(size_t){0}));
    assert_int(read->motion.speed, 8 * 333);
    assert_int(record_body(two, TICK, &walk, storage, &(BodySizes){0}).size_bits, 36);
    schema_destroy(two);
}

Test(records, one_body_serves_any_slot_of_any_packet) {
    for (int round = 0; round < 500; round++) {
        uint8_t body_storage[RECORD_BYTES_MAX];
        Record shared = any_record();
        RecordBody body = record_body(schema, TICK, &shared, body_storage, &(BodySizes){0});
        for (int viewer = 0; viewer < 3; viewer++) {
            Record records[] = {any_record(), shared};
            records[1].slot = up_to(SLOTS_MAX - 1);
            records[1].owned = shared.type == RECORD_ENTER && !viewer;
            RecordWriter writer = writer_for(records, 2);
            record_write(&writer, &records[0], SIZE_MAX);
            records_write_bodies(
                &writer,
                &(SlotRecord){&body, (uint16_t)records[1].slot, UINT16_MAX, records[1].owned}, 1);
            assert_reads_back(records_finish(&writer), records, 2);
        }
        arena_clear(&arena);
    }
}

Test(records, one_that_does_not_fit_leaves_no_trace) {
    Record records[] = {any_record(), any_record(), any_record()};
    records[1] = (Record){.has_motion = true, .motion = {.type = MOTION_WALK, .speed = 12345}};
    records[2] = (Record){.has_motion = true, .motion = {.type = MOTION_WALK, .speed = 12345}};
    RecordWriter writer = writer_for(records, 3);
    cr_assert(record_write(&writer, &records[0], SIZE_MAX));
    cr_assert_not(record_write(&writer, &records[1], bytes_written(&writer.bits)));
    cr_assert(record_write(&writer, &records[2], SIZE_MAX));
    assert_reads_back(records_finish(&writer), records, 2);
}

Test(records, the_largest_of_each_kind_is_within_its_bound) {
    const Motion walk = {.type = MOTION_WALK,
                         .from = {WORLD_STEPS_MAX / 2, WORLD_STEPS_MAX / 2},
                         .vector = {WORLD_STEPS_MAX, WORLD_STEPS_MAX - 1},
                         .speed = SPEED_STEPS_MAX,
                         .start = (Tick)TICK - INT32_MAX,
                         .has_facing = true};
    for (uint32_t index = 0; index < schema->kind_count; index++) {
        const FreshetKind *kind = &schema->game.kinds[index];
        FreshetValue values[FIELDS_MAX];
        for (size_t i = 0; kind->fields[i].name; i++)
            values[i] = conformed(&kind->fields[i], largest_value(&kind->fields[i], &arena));
        Record record = {.type = RECORD_ENTER,
                         .slot = SLOTS_MAX - 1,
                         .kind = index,
                         .id = SAFE_INTEGER_MAX,
                         .has_motion = true,
                         .motion = walk,
                         .fields = values};
        Bytes bytes = write_all(&record, 1);
        assert_between(bytes.size, record_bytes_max(kind, &schema->space) - 4,
                       record_bytes_max(kind, &schema->space));
        assert_reads_back(bytes, &record, 1);
    }
}

Test(records, the_largest_motion_is_within_the_bound_whatever_the_measures) {
    for (size_t i = 0; i < COUNT_OF(MEASURES); i++) {
        use_measures(i);
        const Space *space = &schema->space;
        const int32_t far = WORLD_STEPS_MAX, fast = SPEED_STEPS_MAX - 1, z = space->has_height;
        const Motion walk = {.type = MOTION_WALK,
                             .from = {far / 2, far / 2, z * far / 2},
                             .vector = {far, far - 1, z * far},
                             .speed = SPEED_STEPS_MAX},
                     fall = {.type = MOTION_ACCELERATED,
                             .from = {far, far, z * far},
                             .vector = {fast + 1, fast, z * fast},
                             .acceleration = {fast + 1, fast, z * fast}};
        for (int falls = 0; falls < 2; falls++) {
            Record record = {.type = RECORD_ENTER,
                             .slot = SLOTS_MAX - 1,
                             .kind = 2,
                             .id = SAFE_INTEGER_MAX,
                             .has_motion = true,
                             .motion = falls ? fall : walk,
                             .fields = &(FreshetValue){0}};
            record.motion.start = (Tick)TICK - INT32_MAX;
            record.motion.has_facing = !space->has_rotation;
            record.motion.rotation = space->has_rotation;
            Bytes bytes = write_all(&record, 1);
            assert_between(bytes.size, 40, record_bytes_max(&schema->game.kinds[2], space));
            assert_reads_back(bytes, &record, 1);
        }
    }
}

static void assert_usable(const Record *record) {
    assert_between(record->kind, 0, schema->kind_count - 1);
    assert_between(record->motion.from.x, 0, WORLD_STEPS_MAX);
    assert_between(record->motion.speed, 0, SPEED_STEPS_MAX);
    motion_position(&record->motion, TICK, &schema->space);
    const FreshetField *fields = schema->game.kinds[record->kind].fields;
    for (size_t i = 0; record->fields && fields[i].name; i++)
        if (record->fields[i].type != FRESHET_NONE && fields[i].type != FRESHET_LIST)
            conformed(&fields[i], record->fields[i]);
}

Test(records, damaged_ones_are_refused_whole_or_stay_within_the_schema) {
    size_t refused = 0;
    for (int round = 0; round < 5000; round++) {
        if (round % 1250 == 0) use_measures(round / 1250);
        Record records[] = {any_record(), any_record(), any_record()};
        size_t size_bytes = write_all(records, COUNT_OF(records)).size;
        if (round % 2) size_bytes = 1 + random_below(&source, (uint32_t)size_bytes);
        /* On the heap, so that reading past the end is caught. */
        uint8_t *damaged = memcpy(allocate(size_bytes, 1), storage, size_bytes);
        damaged[up_to((uint32_t)size_bytes - 1)] ^= (uint8_t)(1 << round % 8);

        const Record *read;
        size_t count;
        bool readable =
            records_read(schema, TICK, (Bytes){damaged, size_bytes}, &arena, &read, &count);
        refused += !readable;
        if (!readable) assert_int(count, 0);
        for (size_t i = 0; i < count; i++) assert_usable(&read[i]);
        free(damaged);
        arena_clear(&arena);
    }
    assert_between(refused, 1000, 4900);
}
