#include "gateway/classic/request.h"
#include "gateway/classic/view.h"
#include "tests/helpers/check.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    CHARACTER,
    UNLABELLED,
    HIDDEN
};

static const FreshetField LABELLED[] = {
    {.name = "title", .type = FRESHET_STRING, .role = FRESHET_ROLE_LABEL}, {0}};
static const FreshetField PLAIN[] = {{.name = "title", .type = FRESHET_STRING}, {0}};
static const FreshetKind KINDS[] = {
    {.name = "character", .fields = LABELLED},
    {.name = "rock", .fields = PLAIN},
    {.name = "score", .fields = LABELLED, .role = FRESHET_ROLE_HIDDEN},
    {0}};

static const Motion WALK = {
    .type = MOTION_WALK, .from = {800, 800}, .vector = {3200, 4000}, .speed = 800};

static Schema *schema;
static Replica replica;
static Events events;
static Buffer json;
static Arena arena;

static void set_up(void) {
    Failure failure;
    schema = schema_create(&(FreshetSchema){.id = "test", .kinds = KINDS}, &failure);
    cr_assert(schema, "%s", failure.text);
    replica.space = *FLAT_SPACE(65536);
}

static void tear_down(void) {
    replica_free(&replica);
    schema_destroy(schema);
    free(events.items);
    buffer_free(&json);
    arena_free(&arena);
}

TestSuite(classic, .init = set_up, .fini = tear_down);

static void enter(uint32_t slot, uint32_t kind, const char *name, Motion motion) {
    Record record = {.type = RECORD_ENTER,
                     .slot = slot,
                     .kind = kind,
                     .id = slot + 1,
                     .has_motion = true,
                     .motion = motion,
                     .fields = (FreshetValue[]){freshet_string(name)}};
    replica_apply(&replica, schema, &record, 0, &events);
}

static const char *view_at(Tick tick, bool moving) {
    json.size = 0;
    cr_expect_eq(view_write(&json, &replica, tick), moving);
    return buffer_text(&json);
}

static RequestType type_of(const char *frame) {
    return request_read((Incoming){.bytes = text_bytes(frame)}, &arena).type;
}

Test(classic, the_view_is_exactly_nanommos) {
    enter(0, CHARACTER, "bob", WALK);
    cr_expect_str_eq(view_at(0, true), "{\"Characters\":{\"bob\":{\"Pos\":{\"X\":100,\"Y\":100},"
                                       "\"Dst\":{\"X\":400,\"Y\":500},\"Angle\":0.927,"
                                       "\"Speed\":100,\"Name\":\"bob\"}},\"Error\":\"\"}");
}

Test(classic, positions_are_as_of_now_and_the_angle_stays_on_arrival) {
    enter(0, CHARACTER, "bob", WALK);
    cr_expect(strstr(view_at(61, true), "\"Pos\":{\"X\":161,\"Y\":181.375}"));
    cr_expect(strstr(view_at(300, false), "\"Pos\":{\"X\":400,\"Y\":500},"
                                          "\"Dst\":{\"X\":400,\"Y\":500},\"Angle\":0.927,"));
}

Test(classic, small_negative_angles_keep_their_sign_and_zeros) {
    enter(0, CHARACTER, "bob",
          (Motion){.has_facing = true, .facing = facing_from_radians(-0.05, &replica.space)});
    cr_expect(strstr(view_at(0, false), "\"Angle\":-0.05,"));
}

Test(classic, names_are_escaped) {
    enter(0, CHARACTER, "a\"b", WALK);
    enter(1, CHARACTER, "\\", WALK);
    cr_expect(strstr(view_at(0, true), "\"Name\":\"a\\\"b\"},\"\\\\\":{"));
}

Test(classic, entities_without_a_label_and_hidden_ones_are_left_out) {
    enter(0, UNLABELLED, "granite", WALK);
    enter(1, HIDDEN, "router", WALK);
    cr_expect_str_eq(view_at(0, false), "{\"Characters\":{},\"Error\":\"\"}");
}

Test(classic, undefined_and_null_ask_for_a_generated_name) {
    const char *const frames[] = {"login|undefined", "login|null"};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        Request request = request_read((Incoming){.bytes = text_bytes(frames[i])}, &arena);
        cr_expect(request.type == REQUEST_LOGIN && request.value.type == FRESHET_NONE);
    }
}

Test(classic, any_other_name_that_is_not_a_string_is_refused) {
    const char *const frames[] = {"login|7", "login|{}", "login|false", "login|\"\\u0000\"",
                                  "login|"};
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        cr_expect_eq(type_of(frames[i]), REQUEST_LOGIN_WITH_BAD_NAME, "%s", frames[i]);
}

Test(classic, malformed_frames_ask_for_nothing) {
    const char *const frames[] = {"", "|", "login|{", "say|undefined", "set-dst|{\"X\":NaN}"};
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        cr_expect_eq(type_of(frames[i]), REQUEST_MALFORMED, "%s", frames[i]);
    Incoming binary = {.bytes = text_bytes("say|\"hi\""), .binary = true};
    cr_expect_eq(request_read(binary, &arena).type, REQUEST_MALFORMED);
}

Test(classic, a_command_may_be_1024_bytes) {
    buffer_printf(&json, "%-*s", CLASSIC_FRAME_BYTES_MAX, "say|\"hi\"");
    cr_expect_eq(type_of(buffer_text(&json)), REQUEST_COMMAND);
    buffer_append_text(&json, " ");
    cr_expect_eq(type_of(buffer_text(&json)), REQUEST_MALFORMED);
}
