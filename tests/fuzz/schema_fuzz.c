/* A schema, and then what is read by its rules.
 *
 *     s  a schema message    r  records    v  a value, for each command, event and field
 */
#include "tests/fuzz/fuzz.h"

#include "protocol/bounds.h"
#include "protocol/sync/records.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <assert.h>

static Schema *decode(Decoder *decoder, Bytes bytes) {
    Message message;
    Failure failure;
    return message_decode(decoder, bytes, &message, &failure) ? schema_decode(&message, &failure)
                                                              : NULL;
}

/* The server sends its checked schema, so one that passed must pass again, unchanged. */
static void check_round_trip(const Schema *schema, Decoder *decoder) {
    Buffer first = {0}, second = {0};
    if (schema_encode(schema, &first).size <= MESSAGE_BYTES_MAX) {
        Schema *again = decode(decoder, buffer_bytes(&first));
        assert(again);
        schema_encode(again, &second);
        assert(value_equal(freshet_bytes(first.data, first.size),
                           freshet_bytes(second.data, second.size)));
        schema_destroy(again);
    }
    buffer_free(&first);
    buffer_free(&second);
}

/* A client conforms a command, and the server does so again. */
static void conform(const FreshetField *field, FreshetValue value, Arena *arena) {
    Failure failure;
    FreshetValue once, twice;
    value_zero(field, arena);
    if (field->answer) conform(field->answer, value, arena);
    if (!value_conform(field, value, arena, &once, &failure)) return;
    bool passes = value_conform(field, once, arena, &twice, &failure);
    assert(passes);
}

static void conform_to_each(const FreshetField *fields, FreshetValue value, Arena *arena) {
    for (size_t i = 0; i < field_count(fields); i++) conform(&fields[i], value, arena);
}

static void read_value(const Schema *schema, Bytes bytes, Decoder *decoder) {
    FreshetValue value;
    if (!value_unpack(decoder, bytes, &value, &(Failure){0})) return;
    conform(&schema->game.input, value, &decoder->arena);
    conform(&schema->game.join, value, &decoder->arena);
    conform_to_each(schema->game.commands, value, &decoder->arena);
    conform_to_each(schema->game.events, value, &decoder->arena);
    for (size_t i = 0; i < schema->kind_count; i++)
        conform_to_each(schema->game.kinds[i].fields, value, &decoder->arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Decoder decoder = {0};
    Schema *schema = NULL;
    for (Script script = {.rest = {data, size}}; script_next(&script);) {
        const Record *records;
        if (script.action == 's' && !schema && (schema = decode(&decoder, script.bytes)))
            check_round_trip(schema, &decoder);
        if (script.action == 'r' && schema)
            records_read(schema, 0, script.bytes, &decoder.arena, &records, &(size_t){0});
        if (script.action == 'v' && schema) read_value(schema, script.bytes, &decoder);
    }
    schema_destroy(schema);
    decoder_free(&decoder);
    return 0;
}
