/* The events of one sync packet, for a game with an event of every type. */
#include "tests/fuzz/fuzz.h"

#include "protocol/sync/expiring.h"
#include "tests/helpers/sandbox.h"

static Schema *create_schema(void) {
    FreshetField events[FIELDS_MAX] = {{.name = "reliable"}, {.name = "bare", .expires_ms = 1}};
    for (size_t i = 0; sandbox.kinds[1].fields[i].name; i++) {
        events[i + 2] = sandbox.kinds[1].fields[i];
        events[i + 2].owner_only = false;
        events[i + 2].expires_ms = 100;
    }
    return schema_create(&(FreshetSchema){.id = "game", .kinds = sandbox.kinds, .events = events},
                         &(Failure){0});
}

/* Each value has one encoding, so what was read must be written as the same bytes. */
static void check_round_trip(const Schema *schema, ExpiringEvents events, Bytes original) {
    uint8_t section[PACKET_BYTES_MAX], storage[RECORD_BYTES_MAX];
    ExpiringWriter writer = {.bits = {.data = section, .capacity_bytes = sizeof section}};
    for (size_t i = 0; i < events.count; i++) {
        const ExpiringEvent *event = &events.items[i];
        expiring_write(&writer, expiring_pack(schema, event->field, event->value, storage),
                       event->tick);
    }
    Bytes written = bits_finish(&writer.bits);
    assert(bytes_equal(written, original));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Schema *schema;
    if (!schema) schema = create_schema();
    Arena arena = {0};
    ExpiringEvents events;
    if (expiring_read(schema, 0, (Bytes){data, size}, &arena, &events))
        check_round_trip(schema, events, (Bytes){data, size});
    arena_free(&arena);
    return 0;
}
