/* Holds the C decoder to the packets that tests/js/packets.test.js holds the JavaScript one to.
 * They say what each means in freshet.v1's spelling. */
#include "gateway/freshet/downlink.h"
#include "protocol/sync/packet.h"
#include "protocol/values/json.h"
#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "support/files.h"
#include "tests/helpers/check.h"

static Buffer file_text, packet_bytes, actual, expected;
static Decoder decoder;
static Arena arena;

static FreshetValue read_vectors(const char *path) {
    cr_assert(file_read(path, &file_text, &(Failure){0}));
    return parsed(buffer_text(&file_text));
}

/* The envelope is written anew, which leaves out what its reader has ignored. */
static const char *spell(const Schema *schema, Bytes bytes) {
    Message message;
    SyncPacket packet;
    Failure failure;
    actual.size = 0;
    if (message_decode(&decoder, bytes, &message, &failure) && message.type == MESSAGE_SYNC &&
        sync_packet_decode(message.items, &packet) &&
        message_decode(&decoder, sync_packet_encode(&packet, &packet_bytes), &message, &failure))
        downlink_write_sync(&actual, schema, message.items, &decoder.arena);
    return buffer_text(&actual);
}

static void assert_read_or_dropped_as_they_say(const char *path) {
    FreshetValue vectors = read_vectors(path), rows = value_find(vectors, "packets");
    Message greeting = {MESSAGE_SCHEMA, items_of(FRESHET_LIST_OF(value_find(vectors, "schema")))};
    Failure failure;
    Schema *schema = schema_decode(&greeting, &failure);
    cr_assert_not_null(schema, "%s", failure.text);
    cr_assert_gt(rows.length, 300);
    for (size_t i = 0; i < rows.length; i++) {
        Items row = items_of(rows.as.items[i]);
        const char *base64 = take_string(&row);
        Items items = items_of(take_value(&row));
        Bytes bytes;
        cr_assert(base64_decode(text_bytes(base64), &arena, &bytes));
        expected.size = 0;
        if (!items.failed) downlink_write_message(&expected, MESSAGE_SYNC, items);
        cr_expect_str_eq(spell(schema, bytes), buffer_text(&expected), "%s\n%s\n%s", base64,
                         buffer_text(&actual), buffer_text(&expected));
    }
    schema_destroy(schema);
}

Test(sync_vectors, of_a_flat_game) {
    assert_read_or_dropped_as_they_say(FRESHET_VECTORS_DIR "/sync.json");
}

Test(sync_vectors, of_a_game_with_height_rotation_and_gravity) {
    assert_read_or_dropped_as_they_say(FRESHET_VECTORS_DIR "/sync-space.json");
}
