#include "protocol/message.h"
#include "protocol/values/json.h"
#include "support/memory.h"
#include "support/random.h"
#include "tests/helpers/check.h"

#include <string.h>

static const char SAMPLE[] = "[null,false,-33,200,70000,-9007199254740991,0.5,0.1,\"語\","
                             "{\"a\":{\"b\":[]},\"c\":\"a string of more than thirty-one bytes\"}]";

static Decoder decoder;
static Buffer packed;

/* Its JSON, or why it is refused. */
static const char *unpacked(Bytes bytes) {
    /* On the heap, so that reading past the end is caught. */
    uint8_t *copy = memcpy(allocate(bytes.size, 1), bytes.data, bytes.size);
    FreshetValue value;
    Failure failure;
    if (value_unpack(&decoder, (Bytes){copy, bytes.size}, &value, &failure))
        freshet_to_json(value, failure.text, sizeof failure.text);
    free(copy);
    return formatted("%s", failure.text);
}

Test(msgpack, survives_a_round_trip) {
    value_pack(&packed, parsed(SAMPLE), STRUCTS_AS_MAPS);
    assert_text(unpacked(buffer_bytes(&packed)), SAMPLE);
    assert_text(unpacked(MESSAGE(&packed, MESSAGE_COMMAND, parsed("{\"x\":1,\"y\":2}"))),
                "[8,[1,2]]");
}

Test(msgpack, takes_every_width_and_skips_what_it_cannot_use) {
    assert_text(unpacked(BYTES("\xdd\0\0\0\2\xd3\0\0\0\0\0\0\0\5\xdb\0\0\0\1x")), "[5,\"x\"]");
    assert_text(unpacked(BYTES("\x93\xd4\1\2\xc7\1\1\2\xc6\0\0\0\1x")), "[null,null,\"eA==\"]");
    assert_text(unpacked(BYTES("\x81\1\2")), "{\"\":2}");
}

Test(msgpack, a_header_that_claims_billions_is_refused_before_allocating) {
    const Bytes claims[] = {
        BYTES("\xdd\xff\xff\xff\xff"),         BYTES("\xdf\xff\xff\xff\xff\1\1"),
        BYTES("\x92\1\xdd\x7f\xff\xff\xff\1"), BYTES("\xdb\xff\xff\xff\xff"),
        BYTES("\xc6\xff\xff\xff\xfb"),         BYTES("\xc9\xff\xff\xff\xff\1")};
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        assert_text(unpacked(claims[i]), "not one whole msgpack value");
    cr_assert(!decoder.zone && !decoder.arena.newest);
}

Test(msgpack, anything_but_one_whole_value_is_refused) {
    value_pack(&packed, parsed(SAMPLE), STRUCTS_AS_MAPS);
    for (size_t size = 0; size < packed.size; size++)
        assert_text(unpacked((Bytes){packed.data, size}), "not one whole msgpack value");
    assert_text(unpacked(BYTES("\1\1")), "not one whole msgpack value");
    assert_contains(unpacked(BYTES("\xc1")), "invalid msgpack");
    assert_text(unpacked(BYTES("\x81\xa1\xff\1")), "a string is not valid UTF-8");
}

Test(msgpack, nesting_is_bounded) {
    assert_contains(unpacked(text_bytes(formatted("%s\1", repeated("\x91", NESTING_MAX)))), "[1]");
    assert_text(unpacked(text_bytes(formatted("%s\1", repeated("\x91", NESTING_MAX + 1)))),
                "nested too deeply");
}

Test(msgpack, damaged_bytes_are_refused_or_give_valid_json) {
    Random random = {1};
    size_t refused = 0;
    for (int round = 0; round < 5000; round++) {
        packed.size = 0;
        value_pack(&packed, parsed(SAMPLE), STRUCTS_AS_MAPS);
        uint32_t at = random_below(&random, (uint32_t)packed.size);
        packed.data[at] = (uint8_t)random_next(&random);
        const char *text = unpacked(buffer_bytes(&packed));
        refused += text[0] != '[';
        if (text[0] == '[' && !strstr(text, "\"\":")) parsed(text); /* Keys may collide. */
    }
    assert_between(refused, 1000, 4500);
}
