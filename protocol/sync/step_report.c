#include "protocol/sync/step_report.h"

#include "protocol/bounds.h"
#include "protocol/values/fields.h"
#include "support/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    COUNT_ORDER = 1,
    EARLY_ORDER = 2,
    POSITION_ORDER = 20,
    VELOCITY_ORDER = 16
};

static const double STEPS_PER_UNIT = 0x1p16;
static const double UNITS_MAX = 0x1p30;

static int64_t to_steps(double units) {
    return llround(CLAMP(units, -UNITS_MAX, UNITS_MAX) * STEPS_PER_UNIT);
}

static double to_units(int64_t steps) {
    return (double)steps / STEPS_PER_UNIT;
}

FreshetPoint exact_round(FreshetPoint point) {
    return (FreshetPoint){to_units(to_steps(point.x)), to_units(to_steps(point.y)),
                          to_units(to_steps(point.z))};
}

static void write_point(BitWriter *writer, const Schema *schema, FreshetPoint point,
                        unsigned order) {
    write_signed(writer, to_steps(point.x), order);
    write_signed(writer, to_steps(point.y), order);
    if (schema->game.axes == 3) write_signed(writer, to_steps(point.z), order);
}

static double read_units(BitReader *reader, unsigned order) {
    uint64_t folded_max = (uint64_t)(2 * UNITS_MAX * STEPS_PER_UNIT);
    return to_units(sign_unfolded(at_most(reader, read_varying(reader, order), folded_max)));
}

static FreshetPoint read_point(BitReader *reader, const Schema *schema, unsigned order) {
    FreshetPoint point = {0};
    point.x = read_units(reader, order);
    point.y = read_units(reader, order);
    if (schema->game.axes == 3) point.z = read_units(reader, order);
    return point;
}

Bytes step_report_encode(const Schema *schema, const StepReport *report, uint8_t *storage) {
    BitWriter writer = {.data = storage, .capacity_bytes = RECORD_BYTES_MAX};
    write_varying(&writer, report->waiting_inputs, COUNT_ORDER);
    write_bits(&writer, report->has_early, 1);
    if (report->has_early) write_signed(&writer, report->early_ticks, EARLY_ORDER);

    const ExactState *avatar = &report->avatar;
    write_bits(&writer, avatar->kind != NULL, 1);
    if (!avatar->kind) return bits_finish(&writer);
    write_bits(&writer, avatar->kind - schema->game.kinds, bit_width(schema->kind_count - 1));
    write_point(&writer, schema, avatar->position, POSITION_ORDER);
    write_point(&writer, schema, avatar->velocity, VELOCITY_ORDER);
    const FreshetField *fields = avatar->kind->fields;
    for (size_t i = 0; fields[i].name; i++)
        if (fields[i].predicted) field_write(&writer, &fields[i], avatar->fields[i]);
    return bits_finish(&writer);
}

static ExactState read_avatar(BitReader *reader, const Schema *schema, Arena *arena) {
    size_t last_kind = schema->kind_count - 1;
    size_t kind = at_most(reader, read_bits(reader, bit_width(last_kind)), last_kind);
    ExactState avatar = {.kind = &schema->game.kinds[kind]};
    avatar.position = read_point(reader, schema, POSITION_ORDER);
    avatar.velocity = read_point(reader, schema, VELOCITY_ORDER);
    avatar.fields = arena_allocate(arena, schema->field_counts[kind], sizeof *avatar.fields);
    const FreshetField *fields = avatar.kind->fields;
    for (size_t i = 0; fields[i].name; i++)
        if (fields[i].predicted) avatar.fields[i] = field_read(reader, &fields[i], arena);
    return avatar;
}

bool step_report_decode(const Schema *schema, Bytes bytes, Arena *arena, StepReport *report) {
    BitReader reader = {.bytes = bytes};
    *report = (StepReport){.waiting_inputs = (uint32_t)at_most(
                               &reader, read_varying(&reader, COUNT_ORDER), UINT16_MAX)};
    report->has_early = read_bits(&reader, 1);
    int64_t early_ticks = report->has_early ? read_signed(&reader, EARLY_ORDER) : 0;
    at_most(&reader, (uint64_t)llabs(early_ticks), UINT16_MAX);
    report->early_ticks = (int32_t)early_ticks;
    if (read_bits(&reader, 1)) report->avatar = read_avatar(&reader, schema, arena);
    return !reader.failed;
}
