#include "protocol/schema.h"
#include "support/random.h"
#include "tests/helpers/check.h"
#include "tests/helpers/sandbox.h"

static Buffer encoded;
static Decoder decoder;

static Bytes encode_sandbox(void) {
    Failure failure;
    Schema *schema = schema_create(&(FreshetSchema){.id = sandbox.id,
                                                    .version = sandbox.version,
                                                    .kinds = sandbox.kinds,
                                                    .events = sandbox.events,
                                                    .input = sandbox.input},
                                   &failure);
    cr_assert(schema, "%s", failure.text);
    schema_encode(schema, &encoded);
    schema_destroy(schema);
    return buffer_bytes(&encoded);
}

static Schema *decode(Bytes bytes) {
    Message message;
    Failure failure;
    return message_decode(&decoder, bytes, &message, &failure) ? schema_decode(&message, &failure)
                                                               : NULL;
}

Test(schema, survives_a_round_trip_with_its_defaults_filled_in) {
    Schema *schema = decode(encode_sandbox());
    cr_assert(schema);
    const FreshetKind *thing = schema_kind(schema, "thing");
    assert_int(schema->game.version, 3);
    assert_int(thing->speed, 250);
    assert_int(field_named(thing->fields, "count")->min, INT32_MIN);
    assert_int(field_named(thing->fields, "text")->max_length, 64);
    assert_between(field_named(thing->fields, "ratio")->step, 0.01, 0.01);
    cr_assert(field_named(thing->fields, "stash")->owner_only && schema->rewinds);
    cr_assert(schema->game.input.members[1].optional);

    Buffer again = {0};
    cr_assert(find_bytes(schema_encode(schema, &again), buffer_bytes(&encoded)));
    buffer_free(&again);
    schema_destroy(schema);
}

Test(schema, a_damaged_one_is_refused_or_valid) {
    Random random = {1};
    size_t size_bytes = encode_sandbox().size, refused = 0;
    for (int round = 0; round < 3000; round++) {
        uint8_t *byte = &encoded.data[random_below(&random, (uint32_t)size_bytes)], was = *byte;
        *byte = (uint8_t)random_next(&random);
        Schema *schema = decode(buffer_bytes(&encoded));
        refused += !schema;
        schema_destroy(schema);
        *byte = was;
    }
    assert_between(refused, 1000, 2900);
}

static const char *refusal(FreshetSchema definition) {
    Failure failure;
    Schema *schema = schema_create(&definition, &failure);
    schema_destroy(schema);
    return schema ? "" : formatted("%s", failure.text);
}

static const char *refusal_of(FreshetField field) {
    field.name = "f";
    const FreshetField fields[] = {field, {0}};
    return refusal(
        (FreshetSchema){.id = "g", .kinds = FRESHET_KINDS({.name = "k", .fields = fields})});
}

Test(schema, a_bad_field_is_named) {
    assert_text(refusal_of((FreshetField){0}), "kinds: k: f: needs a type");
    assert_text(refusal_of((FreshetField){.type = FRESHET_INT, .min = 5}),
                "kinds: k: f: min must be below max");
    assert_text(refusal_of((FreshetField){.type = FRESHET_NUMBER, .step = -1}),
                "kinds: k: f: step must be positive");
    assert_contains(refusal_of((FreshetField){.type = FRESHET_NUMBER, .step = 1e-9}),
                    "narrow it or raise step");
    assert_text(refusal_of((FreshetField){.type = FRESHET_LIST}),
                "kinds: k: f: a list needs members or an item");
    assert_text(refusal_of((FreshetField){.type = FRESHET_INT, .role = FRESHET_ROLE_LABEL}),
                "kinds: k: f: the role 'label' needs a string");
    assert_contains(refusal_of((FreshetField){.type = FRESHET_STRING, .max_length = 1000}),
                    "kinds: k: its fields can take 1002 bytes, and a packet has room for 974");
}

Test(schema, a_bad_item_or_answer_is_named) {
    const FreshetField number = {.type = FRESHET_INT}, entity = {.type = FRESHET_ENTITY};
    FreshetField list = {.type = FRESHET_LIST, .item = &list};
    assert_contains(refusal_of(list), "f: an item is a plain value");
    assert_text(refusal_of((FreshetField){.type = FRESHET_LIST, .item = &(FreshetField){0}}),
                "kinds: k: f: item: needs a type");
    assert_contains(refusal_of((FreshetField){.type = FRESHET_INT, .item = &number}),
                    "f: only a list without members has an item");
    assert_contains(
        refusal_of((FreshetField){.type = FRESHET_LIST, .item = &entity, .saved = true}),
        "it cannot be saved");
    assert_contains(
        refusal_of((FreshetField){.type = FRESHET_LIST, .item = &number, .max_length = 200}),
        "and a packet has room for");
    assert_contains(refusal_of((FreshetField){.type = FRESHET_INT, .answer = &number}),
                    "f: only a command has an answer");
    FreshetField commands[2] = {{.name = "c", .answer = commands}};
    assert_text(
        refusal((FreshetSchema){.id = "g", .kinds = FRESHET_KINDS({"k"}), .commands = commands}),
        "commands: c: answer: only a command has an answer");
}

Test(schema, a_field_that_contains_itself_is_refused) {
    FreshetField loop[2] = {{.name = "loop", .type = FRESHET_STRUCT}};
    loop[0].members = loop;
    assert_contains(refusal_of(loop[0]), "loop: nested too deeply");
}

Test(schema, a_bad_game_is_named) {
    const FreshetKind *kinds = FRESHET_KINDS({.name = "k"});
    assert_text(refusal((FreshetSchema){.kinds = kinds}), "a game needs an id");
    assert_text(refusal((FreshetSchema){.id = "g"}), "kinds: a game has 1 to 256 kinds");
    assert_text(refusal((FreshetSchema){.id = "g", .kinds = FRESHET_KINDS(kinds[0], kinds[0])}),
                "kinds: 'k' is defined twice");
    assert_text(refusal((FreshetSchema){
                    .id = "g", .kinds = kinds, .commands = FRESHET_FIELDS({.name = "login"})}),
                "commands: the name 'login' is reserved");
    assert_contains(refusal((FreshetSchema){
                        .id = "g", .kinds = kinds, .commands = FRESHET_FIELDS({.name = "a|b"})}),
                    "without '|'");
}
