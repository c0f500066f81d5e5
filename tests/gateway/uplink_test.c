#include "gateway/freshet/downlink.h"
#include "gateway/freshet/uplink.h"
#include "protocol/bounds.h"

#include <criterion/criterion.h>
#include <string.h>

static SharedScratch shared;
static Buffer long_frame;
static Failure failure;

static void tear_down(void) {
    shared_scratch_free(&shared);
    buffer_free(&long_frame);
}

TestSuite(uplink, .fini = tear_down);

/* The message that a frame becomes, printed as JSON. */
static const char *translated(const char *frame) {
    Translation translation;
    Message message;
    cr_assert(uplink_translate((Incoming){.bytes = text_bytes(frame)}, PACKET_BYTES_MAX, &shared,
                               &translation, &failure),
              "%s", failure.text);
    cr_assert(message_decode(&shared.decoder, translation.message, &message, &failure));
    cr_assert_eq(message.type, translation.type);
    shared.json.size = 0;
    downlink_write_message(&shared.json, message.type, message.items);
    return buffer_text(&shared.json);
}

static void expect_refused(Incoming frame, MessageType type, const char *cause) {
    Translation translation;
    cr_assert_not(uplink_translate(frame, PACKET_BYTES_MAX, &shared, &translation, &failure));
    cr_expect_eq(translation.type, type, "%s", failure.text);
    cr_expect(strstr(failure.text, cause), "%s", failure.text);
}

static Incoming text(const char *frame) {
    return (Incoming){.bytes = text_bytes(frame)};
}

static Incoming padded(const char *start, size_t letters, const char *end) {
    long_frame.size = 0;
    buffer_append_text(&long_frame, start);
    memset(buffer_extend(&long_frame, letters), 'a', letters);
    buffer_append_text(&long_frame, end);
    return text(buffer_text(&long_frame));
}

Test(uplink, reserved_ops_become_their_own_messages) {
    cr_expect_str_eq(translated("login|\"bob\""), "[\"login\",\"bob\"]");
    cr_expect_str_eq(translated("login|{\"name\":\"bob\"}"), "[\"login\",{\"name\":\"bob\"}]");
    cr_expect_str_eq(translated("watch|"), "[\"watch\"]");
    cr_expect_str_eq(translated("leave|"), "[\"leave\"]");
    cr_expect_str_eq(translated("ack|[9,4294967295,1,2,0,3]"), "[\"ack\",9,4294967295,1,2,0,3]");
    cr_expect_str_eq(translated("input|[1,0,[0.5,-1]]"), "[\"input\",1,0,[0.5,-1]]");
    cr_expect_str_eq(translated("sight|[60,128,9,3]"), "[\"sight\",60,128,9,3]");
}

Test(uplink, any_other_op_is_a_command) {
    cr_expect_str_eq(translated("say|\"a|b\""), "[\"command\",\"say\",\"a|b\"]");
    cr_expect_str_eq(translated("go|{\"Y\":2,\"X\":1.5}"),
                     "[\"command\",\"go\",{\"Y\":2,\"X\":1.5}]");
    cr_expect_str_eq(translated("welcome|"), "[\"command\",\"welcome\",null]");
}

Test(uplink, what_cannot_be_read_counts_as_a_command) {
    expect_refused(text(""), MESSAGE_COMMAND, "op|json");
    expect_refused(text("say|{"), MESSAGE_COMMAND, "say: invalid JSON");
    expect_refused(text("go|[NaN,1]"), MESSAGE_COMMAND, "invalid JSON");
    expect_refused(text("go|[1e999,1]"), MESSAGE_COMMAND, "invalid JSON");
    expect_refused(padded("", OP_BYTES_MAX + 1, "|1"), MESSAGE_COMMAND, "op|json");
    expect_refused((Incoming){text_bytes("say|1"), .binary = true}, MESSAGE_COMMAND, "binary");
}

Test(uplink, a_bad_message_of_another_type_does_not) {
    expect_refused(text("login|undefined"), MESSAGE_LOGIN, "invalid JSON");
    expect_refused(text("ack|{}"), MESSAGE_ACK, "array");
    expect_refused(text("ack|[65536,0,0,0,0,0]"), MESSAGE_ACK, "array");
    expect_refused(text("input|[-1,0,[]]"), MESSAGE_INPUT, "array");
    expect_refused(text("sight|"), MESSAGE_SIGHT, "array");
}

Test(uplink, each_type_has_its_size_limit) {
    expect_refused(padded("say|\"", COMMAND_BYTES_MAX, "\""), MESSAGE_COMMAND, "4096");
    expect_refused(padded("input|[1,0,\"", PACKET_BYTES_MAX, "\"]"), MESSAGE_INPUT, "1172");
    expect_refused(padded("login|\"", UPLINK_FRAME_BYTES_MAX, "\""), MESSAGE_LOGIN, "16384");
}
