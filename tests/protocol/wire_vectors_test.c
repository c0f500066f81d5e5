/* Holds the encoder to the test vectors in docs/protocol.md. */
#include "protocol/bounds.h"
#include "protocol/sync/ack.h"
#include "protocol/sync/expiring.h"
#include "protocol/sync/packet.h"
#include "protocol/sync/records.h"
#include "support/files.h"
#include "tests/helpers/check.h"

#include <stdlib.h>
#include <string.h>

enum {
    TICK = 1000,
    HERO = 0,
    COIN = 1
};

static Buffer page, out, expected;

static void read_page(void) {
    cr_assert(file_read(FRESHET_VECTORS_DIR "/../../docs/protocol.md", &page, &(Failure){0}));
}

TestSuite(wire_vectors, .init = read_page);

static const char *after(const char *text, const char *marker) {
    const char *found = strstr(text, marker);
    if (found) return found + strlen(marker);
    cr_assert_fail("the page lacks %s", marker);
    return "";
}

static Bytes vector(const char *name) {
    expected.size = 0;
    const char *line = after(buffer_text(&page), formatted("\n[%s]\n", name));
    for (; *line != '\n' && *line != '`'; line = after(line, "\n"))
        for (const char *at = line; *at != ' '; at += 3) {
            *buffer_extend(&expected, 1) = (uint8_t)strtoul(at, NULL, 16);
            if (at[2] == '\n') break;
        }
    return buffer_bytes(&expected);
}

static void assert_bytes(const char *name, Bytes actual, Bytes wanted) {
    assert_int(actual.size, wanted.size);
    for (size_t i = 0; i < actual.size; i++)
        cr_assert(actual.data[i] == wanted.data[i], "%s: byte %zu is %02x", name, i,
                  actual.data[i]);
}

static void assert_on_stream(const char *name, Bytes message) {
    Bytes framed = vector(name);
    assert_int(framed.data[0] << 8 | framed.data[1], message.size);
    assert_bytes(name, message, (Bytes){framed.data + 2, framed.size - 2});
}

static Schema *read_schema(void) {
    const char *start = after(after(buffer_text(&page), "## Test vectors"), "```json\n");
    FreshetValue map = parsed(formatted("%.*s", (int)strcspn(start, "`"), start));
    Failure failure;
    Schema *schema =
        schema_decode(&(Message){MESSAGE_SCHEMA, items_of(FRESHET_LIST_OF(map))}, &failure);
    cr_assert_not_null(schema, "%s", failure.text);
    return schema;
}

Test(wire_vectors, handshake) {
    FreshetValue version = freshet_int(PROTOCOL_VERSION), zero = freshet_int(0);
    FreshetValue nonce = freshet_bytes("\1\2\3\4\5\6\7\10", 8), size = freshet_int(8192);
    FreshetValue name = freshet_named("name", freshet_string("bo"));
    assert_on_stream("challenge", MESSAGE(&out, MESSAGE_CHALLENGE, version, zero, nonce));
    assert_on_stream("echo", MESSAGE(&out, MESSAGE_ECHO, version, zero, nonce));
    assert_on_stream("login", MESSAGE_WITH_MAP(&out, MESSAGE_LOGIN, name));
    assert_on_stream("welcome", MESSAGE_WITH_MAP(&out, MESSAGE_WELCOME, name,
                                                 freshet_named("resume", freshet_string("1.a")),
                                                 freshet_named("resumed", freshet_bool(false)),
                                                 freshet_named("commands", zero)));
    assert_on_stream("world", MESSAGE(&out, MESSAGE_WORLD, freshet_int(1), size, size));
}

Test(wire_vectors, command) {
    FreshetValue point = FRESHET_STRUCT_OF(freshet_number(120), freshet_number(340.5));
    assert_on_stream("command", MESSAGE(&out, MESSAGE_COMMAND, freshet_int(0), point));
}

Test(wire_vectors, event) {
    assert_on_stream(
        "event", MESSAGE(&out, MESSAGE_EVENT, freshet_int(TICK), freshet_int(0), freshet_int(5)));
}

Test(wire_vectors, probe) {
    assert_bytes("probe", probe_encode(301, &out), vector("probe"));
}

Test(wire_vectors, expiring) {
    Schema *schema = read_schema();
    uint8_t storage[RECORD_BYTES_MAX], event[RECORD_BYTES_MAX];
    ExpiringWriter writer = {{.data = storage, .capacity_bytes = sizeof storage}, TICK};
    const FreshetField *spark = &schema->game.events[1];
    expiring_write(&writer, expiring_pack(schema, spark, freshet_int(5), event), TICK - 2);
    expiring_write(&writer, expiring_pack(schema, spark, freshet_int(3), event), TICK - 1);
    assert_bytes("expiring", bits_finish(&writer.bits), vector("expiring"));
    schema_destroy(schema);
}

Test(wire_vectors, ack) {
    Ack ack = {.applied = {.newest = 297}, .held_ms = 20, .arrival_ms = 50000};
    applied_add(&ack.applied, 299);
    applied_add(&ack.applied, 300);
    assert_bytes("ack", ack_encode(&ack, &out), vector("ack"));
}

static Bytes write_records(const Record *records, size_t count) {
    static uint8_t storage[PACKET_BYTES_MAX];
    Schema *schema = read_schema();
    Extent extent = {0};
    for (size_t i = 0; i < count; i++)
        extent_include(&extent, records[i].slot, records[i].has_motion ? &records[i].motion : NULL);
    RecordWriter writer = records_start(schema, TICK, &extent, storage, sizeof storage);
    for (size_t i = 0; i < count; i++)
        cr_assert(record_write(&writer, &records[i], sizeof storage));
    Bytes bytes = records_finish(&writer);
    schema_destroy(schema);
    return bytes;
}

Test(wire_vectors, sync) {
    FreshetValue none = freshet_none();
    FreshetValue hero[] = {freshet_string("bo"), freshet_int(100), parsed("[[3]]")};
    FreshetValue bag_change[] = {none, none, parsed("[null, [5]]")};
    FreshetValue worth = freshet_number(-1.5);
    const Record records[] = {
        {RECORD_ENTER, .slot = 0, .kind = HERO, .id = 7, .owned = true, .has_motion = true,
         .motion = {{800, 800}, .start = TICK - 5, .facing = 16384, .has_facing = true},
         .fields = hero},
        {RECORD_MOVE, .slot = 1, .has_motion = true,
         .motion = {{884, 800}, {960, 1040}, 800, TICK - 2, .type = MOTION_WALK}},
        {RECORD_MOVE, .slot = 2, .has_motion = true,
         .motion = {{800, 1120}, {1202, 1120}, 1200, TICK, .type = MOTION_WALK}},
        {RECORD_CHANGE, .slot = 3, .kind = COIN, .has_motion = true,
         .motion = {{1024, 1024}, {-160, 0}, 0, TICK, .type = MOTION_VELOCITY, .teleport = true},
         .fields = &worth},
        {RECORD_CHANGE, .slot = 4, .kind = HERO, .fields = bag_change},
        {RECORD_LEAVE, .slot = 5},
    };
    SyncPacket packet = {
        .sequence = 300,
        .epoch = 1,
        .tick = TICK,
        .records = write_records(records, COUNT_OF(records)),
        .has_echo = true,
        .has_view = true,
        .has_status = true,
        .echo = {.commands = 1},
        .view = {7, {800, 800}, 2400},
        .status = {.players = 2, .rtt_ms = 40, .rate_bytes_per_s = 4000, .ack_interval_ms = 100}};
    assert_bytes("sync", sync_packet_encode(&packet, &out), vector("sync"));
}
