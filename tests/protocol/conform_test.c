#include "protocol/schema.h"
#include "protocol/values/conform.h"
#include "protocol/values/json.h"
#include "tests/helpers/check.h"
#include "tests/helpers/samples.h"
#include "tests/helpers/sandbox.h"

static Schema *schema;
static Arena arena;
static Buffer json;

static void set_up(void) {
    schema = schema_create(&(FreshetSchema){.id = "g", .kinds = sandbox.kinds}, &(Failure){0});
}

TestSuite(conform, .init = set_up);

/* The JSON of what one of a thing's fields makes of `value`, or why it refuses it. */
static const char *outcome(const char *name, FreshetValue value) {
    Failure failure;
    const FreshetField *field = field_named(schema_kind(schema, "thing")->fields, name);
    if (!value_conform(field, value, &arena, &value, &failure))
        return formatted("%s", failure.text);
    json.size = 0;
    json_write(&json, value);
    return buffer_text(&json);
}

Test(conform, numbers_land_on_their_step_and_within_their_range) {
    assert_text(outcome("ratio", freshet_number(0.296)), "0.3");
    assert_text(outcome("ratio", freshet_int(-1)), "-1");
    assert_text(outcome("ratio", freshet_number(1.01)), "ratio: 1.01 is outside -1 to 1");
    assert_text(outcome("level", freshet_number(60)), "60");
    assert_text(outcome("level", freshet_int(0)), "level: 0 is outside 1 to 60");
    assert_text(outcome("target", freshet_int(-1)), "target: not an entity's id");
}

Test(conform, text_is_bounded_in_bytes_and_bytes_may_come_as_base64) {
    assert_text(outcome("text", freshet_string(repeated("語", 22))),
                "text: 66 bytes is more than 64");
    assert_text(outcome("text", freshet_string("\xED\xA0\x80")), "text: not valid UTF-8");
    assert_text(outcome("data", freshet_string("AP8")), "\"AP8=\"");
    assert_text(outcome("data", freshet_string("A*8=")), "data: not base64");
}

Test(conform, a_struct_comes_in_order_or_by_name) {
    assert_text(outcome("home", parsed("[1,2]")), "{\"x\":1,\"y\":2}");
    assert_text(outcome("home", parsed("{\"Y\":2,\"z\":[],\"X\":9,\"x\":1}")), "{\"x\":1,\"y\":2}");
    assert_text(outcome("home", parsed("{\"x\":1}")), "home: y: missing");
    assert_text(outcome("items", parsed("[[\"a\",[[8]]]]")),
                "items: parts: size: 8 is outside 0 to 7");
    assert_text(outcome("stash", parsed("[[],[],[],[]]")), "stash: 4 items is more than 3");
}

/* What a game is handed has a name, and it passes such values on. */
Test(conform, a_struct_is_in_order_unless_each_member_has_a_name) {
    FreshetValue mixed = FRESHET_STRUCT_OF(freshet_named("damage", freshet_int(1)), freshet_int(2));
    assert_text(outcome("home", mixed), "{\"x\":1,\"y\":2}");
    assert_json(mixed, "[1,2]");
}

Test(conform, a_conformed_value_passes_again_unchanged_through_json) {
    Random random = {1};
    for (int round = 0; round < 200; round++) {
        for (const FreshetField *field = schema_kind(schema, "thing")->fields; field->name;
             field++) {
            const char *first =
                formatted("%s", outcome(field->name, sample_value(&random, field, &arena)));
            assert_text(outcome(field->name, parsed(first)), first);
        }
    }
}

Test(conform, a_number_at_the_limit_of_the_widest_range_passes_again) {
    Random random = {2};
    size_t accepted = 0;
    for (int round = 0; round < 2000; round++) {
        double step = random_between(&random, 0.001, 10);
        FreshetField field = {.name = "n", .type = FRESHET_NUMBER, .step = step};
        field.max = step * random_between(&random, 0x1p49, 0x1p53);
        Failure failure;
        Schema *wide = schema_create(
            &(FreshetSchema){.id = "g", .kinds = sandbox.kinds, .events = FRESHET_FIELDS(field)},
            &failure);
        if (!wide) continue;
        accepted++;
        int64_t steps = field_steps(&field, field.max);
        assert_int(field_steps(&field, field_from_steps(&field, steps).as.number), steps);
        schema_destroy(wide);
    }
    assert_between(accepted, 50, 2000);
}
