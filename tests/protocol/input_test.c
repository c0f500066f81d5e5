/* Input as numbered changes, and what a schema may say of prediction. */
#include "tests/helpers/check.h"

#include "protocol/bounds.h"
#include "protocol/sync/input.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "tests/helpers/samples.h"
#include "tests/helpers/sandbox.h"

/* An input with a member of every type. */
static Schema *create_schema(void) {
    FreshetField members[FIELDS_MAX] = {0};
    for (size_t i = 0; sandbox.kinds[1].fields[i].name; i++)
        if (!sandbox.kinds[1].fields[i].owner_only) members[i] = sandbox.kinds[1].fields[i];
    return schema_create(
        &(FreshetSchema){.id = "game", .kinds = sandbox.kinds, .input.members = members},
        &(Failure){0});
}

static bool decode(const FreshetField *input, Bytes bytes, Decoder *decoder, InputMessage *read) {
    Message message;
    return message_decode(decoder, bytes, &message, &(Failure){0}) &&
           input_decode(input, message.items, &decoder->arena, read);
}

Test(input, what_fits_a_packet_is_read_back_and_damage_gives_no_value_that_does_not_fit) {
    Schema *schema = create_schema();
    const FreshetField *input = &schema->game.input;
    Random random = {1};
    Decoder decoder = {0};
    Buffer out = {0};
    for (uint32_t round = 0; round < 200; round++) {
        Arena arena = {0};
        InputChange changes[12];
        for (uint32_t i = 0; i < COUNT_OF(changes); i++) {
            changes[i] = (InputChange){round + i, 5, UINT32_MAX - 9 + i * i};
            cr_assert(value_conform(input, sample_value(&random, input, &arena), &arena,
                                    &changes[i].value, &(Failure){0}));
        }
        InputMessage read, sent = {round % 2, changes, COUNT_OF(changes)};
        Bytes bytes = input_encode(input, &sent, &out);
        assert_between(bytes.size, 1, INPUT_BYTES_MAX + 20);
        cr_assert(decode(input, bytes, &decoder, &read));
        assert_int(read.count, sent.count);
        for (size_t i = 0; i < read.count; i++) {
            assert_int(read.changes[i].number, changes[i].number);
            assert_int(read.changes[i].tick, sent.has_ticks ? changes[i].tick : 0);
            cr_assert(value_equal(read.changes[i].value, changes[i].value));
        }

        out.data[random_below(&random, (uint32_t)out.size)] ^=
            (uint8_t)(1 << random_below(&random, 8));
        FreshetValue conformed;
        if (decode(input, bytes, &decoder, &read) && !read.is_plain)
            cr_assert(value_conform(input, read.changes[read.count - 1].value, &arena, &conformed,
                                    &(Failure){0}));
        arena_free(&arena);
    }
    decoder_free(&decoder);
    buffer_free(&out);
    schema_destroy(schema);
}

static void assert_refused(bool input_per_tick, FreshetField field, const char *reason) {
    Failure failure;
    FreshetSchema game = {.id = "game",
                          .input_per_tick = input_per_tick,
                          .kinds =
                              FRESHET_KINDS({.name = "hero", .fields = FRESHET_FIELDS(field)})};
    cr_assert(!schema_create(&game, &failure));
    assert_contains(failure.text, reason);
}

Test(input, a_schema_that_cannot_be_predicted_or_smoothed_is_refused) {
    FreshetField jumps = {.name = "jumps", .type = FRESHET_INT, .predicted = true};
    assert_refused(false, jumps, "hero: jumps: a predicted field needs input_per_tick");
    assert_refused(
        true,
        (FreshetField){.name = "legs", .type = FRESHET_STRUCT, .members = FRESHET_FIELDS(jumps)},
        "only a whole field of a kind can be predicted");
    assert_refused(
        true,
        (FreshetField){.name = "a", .type = FRESHET_BYTES, .max_length = 500, .predicted = true},
        "share a packet");
    assert_refused(false, (FreshetField){.name = "a", .type = FRESHET_BOOL, .smoothed = true},
                   "can be smoothed");
}
