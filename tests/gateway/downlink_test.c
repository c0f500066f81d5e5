#include "gateway/freshet/downlink.h"
#include "protocol/bounds.h"
#include "protocol/sync/packet.h"
#include "protocol/sync/records.h"

#include <criterion/criterion.h>

enum {
    TICK = 1000,
    WALKER = 0,
    CHEST = 1,
    WALKER_SPEED = 100 * RESOLUTION_DEFAULT
};

static const FreshetField PAIR[] = {
    {.name = "item", .type = FRESHET_STRING}, {.name = "count", .type = FRESHET_INT}, {0}};
static const FreshetField WALKER_FIELDS[] = {{.name = "name", .type = FRESHET_STRING}, {0}};
static const FreshetField CHEST_FIELDS[] = {
    {.name = "weight", .type = FRESHET_NUMBER, .step = 0.5},
    {.name = "key", .type = FRESHET_BYTES},
    {.name = "best", .type = FRESHET_STRUCT, .members = PAIR},
    {.name = "contents", .type = FRESHET_LIST, .max_length = 4, .members = PAIR},
    {0}};
static const FreshetKind KINDS[] = {
    {.name = "walker", .fields = WALKER_FIELDS}, {.name = "chest", .fields = CHEST_FIELDS}, {0}};

static const Motion PLAIN_WALK = {.type = MOTION_WALK,
                                  .from = {801, 802},
                                  .vector = {3200, 4000},
                                  .speed = WALKER_SPEED,
                                  .start = TICK - 3};

static Schema *schema;
static Decoder decoder;
static Buffer packed, json;

static void set_up(void) {
    Failure failure;
    schema = schema_create(&(FreshetSchema){.id = "test", .kinds = KINDS}, &failure);
    cr_assert(schema, "%s", failure.text);
}

static void tear_down(void) {
    schema_destroy(schema);
    decoder_free(&decoder);
    buffer_free(&packed);
    buffer_free(&json);
}

TestSuite(downlink, .init = set_up, .fini = tear_down);

static Message decoded(Bytes bytes) {
    Message message;
    cr_assert(message_decode(&decoder, bytes, &message, &(Failure){0}));
    json.size = 0;
    return message;
}

static const char *message_json(Bytes bytes) {
    Message message = decoded(bytes);
    downlink_write_message(&json, message.type, message.items);
    return buffer_text(&json);
}

static const char *packet_json(SyncPacket packet) {
    Message message = decoded(sync_packet_encode(&packet, &packed));
    downlink_write_sync(&json, schema, message.items, &decoder.arena);
    return buffer_text(&json);
}

static void expect_records(const Record *records, size_t count, const char *expected) {
    Extent extent = {0};
    for (size_t i = 0; i < count; i++)
        extent_include(&extent, records[i].slot, records[i].has_motion ? &records[i].motion : NULL);
    uint8_t storage[RECORD_BYTES_MAX];
    RecordWriter writer = records_start(schema, TICK, &extent, storage, sizeof storage);
    for (size_t i = 0; i < count; i++) cr_assert(record_write(&writer, &records[i], SIZE_MAX));

    Buffer whole = {0};
    buffer_printf(&whole, "[\"sync\",7,1,%d,[%s]]", TICK, expected);
    SyncPacket packet = {7, 1, TICK, .records = records_finish(&writer)};
    const char *actual = packet_json(packet);
    cr_expect_str_eq(actual, buffer_text(&whole), "%s", actual);
    buffer_free(&whole);
}

static Record move(uint32_t slot, Motion motion) {
    return (Record){.type = RECORD_MOVE, .slot = slot, .has_motion = true, .motion = motion};
}

Test(downlink, a_message_starts_with_its_name) {
    FreshetValue line = FRESHET_STRUCT_OF(freshet_string("bob"), freshet_string("\"hi\"\n"));
    cr_expect_str_eq(message_json(MESSAGE(&packed, MESSAGE_EVENT, freshet_int(5120),
                                          freshet_string("say"), line)),
                     "[\"event\",5120,\"say\",[\"bob\",\"\\\"hi\\\"\\u000a\"]]");
}

Test(downlink, maps_become_objects_and_bytes_base64) {
    cr_expect_str_eq(message_json(MESSAGE_WITH_MAP(&packed, MESSAGE_WELCOME,
                                                   freshet_named("key", freshet_bytes("abc", 3)))),
                     "[\"welcome\",{\"key\":\"YWJj\"}]");
}

Test(downlink, notes_follow_the_records) {
    cr_expect_str_eq(packet_json((SyncPacket){.tick = UINT32_MAX,
                                              .has_echo = true,
                                              .echo = {4, 5, 6},
                                              .has_status = true,
                                              .status = {1, 20, 0, 9000, 300}}),
                     "[\"sync\",0,0,4294967295,[],[4,5,6],null,[1,20,0,9000,300]]");
}

Test(downlink, the_usual_walk_and_a_leave_are_short) {
    Record records[] = {move(2, PLAIN_WALK), {.type = RECORD_LEAVE, .slot = 9}};
    expect_records(records, COUNT_OF(records), "[2,3,801,802,400,500],9");
}

/* Packed records would give the second walk the short form, at the speed of the first. */
Test(downlink, the_short_form_always_means_the_first_kinds_speed) {
    Motion run = PLAIN_WALK;
    run.speed = 1600;
    Record records[] = {move(0, run), move(1, run), move(2, PLAIN_WALK)};
    expect_records(records, COUNT_OF(records),
                   "[0,[1,3,801,802,3200,4000,1600,null,0]],"
                   "[1,[1,3,801,802,3200,4000,1600,null,0]],[2,3,801,802,400,500]");
}

Test(downlink, other_motion_is_spelled_out) {
    Motion rest = {.from = {8, 16}, .start = TICK, .has_facing = true, .teleport = true};
    Motion drift = {.type = MOTION_VELOCITY, .from = {8, 16}, .vector = {-5, 6}, .start = TICK - 1};
    Record records[] = {move(0, rest), move(1, drift)};
    expect_records(records, COUNT_OF(records),
                   "[0,[0,0,8,16,0,0,0,0,1]],[1,[2,1,8,16,-5,6,0,null,0]]");
}

Test(downlink, an_enter_has_everything) {
    Record enter = move(4, PLAIN_WALK);
    enter.type = RECORD_ENTER;
    enter.kind = WALKER;
    enter.id = SAFE_INTEGER_MAX;
    enter.owned = true;
    enter.fields = (FreshetValue[]){freshet_string("<b>")};
    expect_records(&enter, 1,
                   "[4,[1,3,801,802,3200,4000,800,null,0],[0,\"<b>\"],9007199254740991,0,1]");
}

Test(downlink, a_change_has_only_what_changed) {
    FreshetValue coins = FRESHET_STRUCT_OF(freshet_string("coin"), freshet_int(-3));
    FreshetValue fields[] = {freshet_number(2.5), freshet_none(), coins,
                             FRESHET_LIST_OF(freshet_none(), coins, freshet_none())};
    Record change = {.type = RECORD_CHANGE, .slot = 1, .kind = CHEST, .fields = fields};
    expect_records(&change, 1, "[1,null,[0,2.5,2,[\"coin\",-3],3,[3,1,[\"coin\",-3]]]]");
}

Test(downlink, damaged_records_write_nothing) {
    cr_expect_str_empty(packet_json((SyncPacket){.records = text_bytes("\xff\xff\xff\xff")}));
}
