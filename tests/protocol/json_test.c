#include "protocol/values/json.h"
#include "protocol/values/value.h"
#include "tests/helpers/check.h"

#include <math.h>

static Arena arena;

static const char *refusal(Bytes text) {
    FreshetValue value;
    Failure failure;
    return json_read(text, &arena, &value, &failure) ? "" : formatted("%s", failure.text);
}

Test(json, survives_a_round_trip) {
    const char *text = "{\"a\":[null,true,-9007199254740991,0.1,1e+300,0.30000000000000004],"
                       "\"q\\\"\":\"<b>\\\\\\u0001\\u007f語😀\",\"e\":{},\"l\":[]}";
    assert_json(parsed(text), text);
    assert_int(parsed("2.0").type, FRESHET_INT);
    assert_int(parsed(" \r\n").type, FRESHET_NONE);
}

Test(json, output_is_valid_whatever_the_value) {
    assert_json(FRESHET_LIST_OF(freshet_number(NAN), freshet_number(-INFINITY),
                                freshet_int(INT64_MIN), freshet_bytes("\0\xff\x10\x20", 4)),
                "[null,null,-9223372036854775808,\"AP8QIA==\"]");
}

Test(json, damaged_text_is_refused) {
    const Bytes damaged[] = {BYTES("1e999"),       BYTES("NaN"),
                             BYTES("undefined"),   BYTES("[1] x"),
                             BYTES("[1,]"),        BYTES("\"\xC3\x28\""),
                             BYTES("\"\\ud800\""), BYTES("\"\\u0000\""),
                             BYTES("\0"),          BYTES("{\"a\":1,\"a\":2}")};
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        assert_contains(refusal(damaged[i]), "invalid JSON");
}

/* A space in front takes a text off the short path for arrays of counts. */
Test(json, every_short_array_reads_the_same_with_a_space_in_front) {
    const char letters[] = "019,]-. ";
    enum {
        LETTERS = sizeof letters - 1,
        LENGTH_MAX = 5
    };
    for (int length = 0, count = 1; length <= LENGTH_MAX; length++, count *= LETTERS) {
        for (int number = 0; number < count; number++) {
            char text[LENGTH_MAX + sizeof " []"] = " [";
            for (int i = 0, rest = number; i < length; i++, rest /= LETTERS)
                text[2 + i] = letters[rest % LETTERS];
            text[2 + length] = ']';
            FreshetValue quick, usual;
            bool valid = json_read(text_bytes(text), &arena, &usual, &(Failure){0});
            if (valid != json_read(text_bytes(text + 1), &arena, &quick, &(Failure){0}) ||
                !value_equal(quick, usual))
                cr_assert_fail("%s", text);
        }
    }
    assert_json(parsed("[999999999999999,1234567890123456789012]"),
                "[999999999999999,1.2345678901234568e+21]");
    assert_json(parsed("[1,2,3,4,5,6,7,8,9]"), "[1,2,3,4,5,6,7,8,9]");
}

Test(json, nesting_leaves_room_for_the_message_around_it) {
    assert_text(refusal(text_bytes(formatted("%s%s", repeated("[", 15), repeated("]", 15)))), "");
    assert_text(refusal(text_bytes(formatted("%s%s", repeated("[", 16), repeated("]", 16)))),
                "invalid JSON: nested too deeply");
    assert_contains(refusal(text_bytes(repeated("[", 16000))), "invalid JSON");
}

Test(json, a_short_buffer_gets_the_start_and_the_full_length) {
    char text[6];
    assert_int(freshet_to_json(parsed("[1,2,3]"), text, sizeof text), 7);
    assert_text(text, "[1,2,");
    assert_int(freshet_to_json(freshet_none(), NULL, 0), 4);
}

Test(json, a_text_command_splits_at_its_first_bar) {
    TextCommand command;
    Failure failure;
    cr_assert(text_command_split(BYTES("say|\"a|b\""), &command, &failure));
    assert_text(command.op, "say");
    assert_int(command.json.size, 5);
    cr_assert(text_command_split(text_bytes(repeated("o", OP_BYTES_MAX)), &command, &failure));
    cr_assert_not(text_command_split(text_bytes(repeated("o", 65)), &command, &failure));
    cr_assert_not(text_command_split(BYTES("|1"), &command, &failure));
    cr_assert_not(text_command_split(BYTES("a\0b|1"), &command, &failure));
}
