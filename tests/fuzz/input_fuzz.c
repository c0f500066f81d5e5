/* The same bytes as the changes of an input with a member of every type, and as a step report. */
#include "tests/fuzz/fuzz.h"

#include "protocol/sync/input.h"
#include "protocol/sync/step_report.h"
#include "protocol/values/conform.h"
#include "tests/helpers/sandbox.h"

#include <assert.h>
#include <string.h>

static Schema *create_schema(void) {
    FreshetField members[FIELDS_MAX] = {0}, fields[FIELDS_MAX] = {0};
    for (size_t i = 0; !sandbox.kinds[1].fields[i].owner_only; i++) {
        members[i] = fields[i] = sandbox.kinds[1].fields[i];
        fields[i].predicted = true;
    }
    return schema_create(&(FreshetSchema){.id = "game",
                                          .axes = 3,
                                          .input_per_tick = true,
                                          .kinds = FRESHET_KINDS({.name = "a", .fields = fields}),
                                          .input.members = members},
                         &(Failure){0});
}

/* The server hands these to the game without another look. */
static void check_changes(const FreshetField *input, Bytes bits, Arena *arena) {
    InputMessage message;
    Items items = items_of(FRESHET_LIST_OF(freshet_int(1), freshet_int(0),
                                           freshet_bytes(bits.data, bits.size), freshet_int(0)));
    if (!input_decode(input, items, arena, &message)) return;
    for (size_t i = 0; i < message.count; i++) {
        FreshetValue conformed;
        assert(value_conform(input, message.changes[i].value, arena, &conformed, &(Failure){0}));
        assert(value_equal(conformed, message.changes[i].value));
    }
}

/* Each report has one encoding. Its last byte has padding, and more bytes may follow. */
static void check_report(const Schema *schema, Bytes bits, Arena *arena) {
    StepReport report;
    uint8_t storage[RECORD_BYTES_MAX];
    if (!step_report_decode(schema, bits, arena, &report)) return;
    Bytes written = step_report_encode(schema, &report, storage);
    assert(written.size <= bits.size && written.size <= schema->step_report_bytes_max);
    assert(!memcmp(written.data, bits.data, written.size - 1));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Schema *schema;
    if (!schema) schema = create_schema();
    Arena arena = {0};
    check_changes(&schema->game.input, (Bytes){data, size}, &arena);
    check_report(schema, (Bytes){data, size}, &arena);
    arena_free(&arena);
    return 0;
}
