/* Events that expire: their place in a schema, and their bits. */
#include "protocol/sync/expiring.h"

#include "protocol/sync/packet.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "tests/helpers/check.h"
#include "tests/helpers/samples.h"
#include "tests/helpers/sandbox.h"

static const FreshetKind dots[] = {{.name = "dot"}, {0}};

static const char *refusal(FreshetSchema definition) {
    Failure failure;
    definition.id = "game";
    if (!definition.kinds) definition.kinds = dots;
    Schema *schema = schema_create(&definition, &failure);
    const char *text = schema ? "" : formatted("%s", failure.text);
    schema_destroy(schema);
    return text;
}

static const char *event_refusal(FreshetField event) {
    event.name = "spark";
    return refusal((FreshetSchema){.events = FRESHET_FIELDS(event)});
}

Test(expiring, only_a_whole_event_can_expire) {
    const FreshetField *fields =
        FRESHET_FIELDS({.name = "x", .type = FRESHET_INT, .expires_ms = 9});
    const char *why = "only a whole event can have expires_ms";
    assert_text(refusal((FreshetSchema){.events = fields}), "");
    assert_contains(refusal((FreshetSchema){.commands = fields}), why);
    assert_contains(refusal((FreshetSchema){.input.expires_ms = 9}), why);
    assert_contains(refusal((FreshetSchema){.join.members = fields}), why);
    assert_contains(
        refusal((FreshetSchema){.kinds = FRESHET_KINDS({.name = "dot", .fields = fields})}), why);
    assert_contains(event_refusal((FreshetField){.type = FRESHET_STRUCT, .members = fields}), why);
    assert_contains(event_refusal((FreshetField){.expires_ms = (uint32_t)-1}), "is more than");
}

Test(expiring, one_that_could_outgrow_a_packet_is_refused) {
    FreshetField event = {.type = FRESHET_BYTES, .max_length = 1008, .expires_ms = 100};
    assert_text(event_refusal(event), "");
    event.max_length++;
    assert_contains(event_refusal(event), "spark: it can take 1011 bytes");
}

Test(expiring, the_envelope_grows_by_no_more_than_is_set_aside) {
    static const uint8_t events[RECORD_BYTES_MAX];
    Buffer out = {0};
    size_t bare_bytes = sync_packet_encode(&(SyncPacket){0}, &out).size;
    assert_int(sync_packet_encode(&(SyncPacket){.events = {events, sizeof events}}, &out).size,
               bare_bytes + EXPIRING_ENVELOPE_BYTES + sizeof events);
    buffer_free(&out);
}

/* An event of each of the types that the sandbox's thing has, one of no type, and a reliable one.
 */
static Schema *schema_of_every_type(void) {
    FreshetField events[FIELDS_MAX] = {{.name = "reliable"}, {.name = "bare", .expires_ms = 1}};
    for (size_t i = 0; sandbox.kinds[1].fields[i].name; i++) {
        events[i + 2] = sandbox.kinds[1].fields[i];
        events[i + 2].owner_only = false;
        events[i + 2].expires_ms = 100;
    }
    return schema_create(&(FreshetSchema){.id = "game", .kinds = dots, .events = events},
                         &(Failure){0});
}

static ExpiringEvent random_event(const Schema *schema, Random *random, Tick tick, Arena *arena) {
    const FreshetField *field =
        &schema->game.events[1 + random_below(random, (uint32_t)schema->event_count - 1)];
    ExpiringEvent event = {.field = field, .tick = tick};
    cr_assert(value_conform(field, sample_value(random, field, arena), arena, &event.value,
                            &(Failure){0}));
    return event;
}

Test(expiring, random_events_come_back_as_they_went_and_damage_is_harmless) {
    Schema *schema = schema_of_every_type();
    Random random = {11};
    Arena arena = {0};
    for (int round = 0; round < 500; round++) {
        uint8_t section[PACKET_BYTES_MAX], storage[RECORD_BYTES_MAX];
        ExpiringEvent sent[40];
        Tick packet_tick = (Tick)random_below(&random, 200); /* So that some wrap. */
        ExpiringWriter writer = {{.data = section, .capacity_bytes = random_below(&random, 600)},
                                 packet_tick};
        size_t count = 0;
        for (Tick tick = packet_tick - 120; count < COUNT_OF(sent); count++) {
            tick += (Tick)random_below(&random, 4);
            sent[count] = random_event(schema, &random, tick, &arena);
            PackedEvent packed =
                expiring_pack(schema, sent[count].field, sent[count].value, storage);
            if (!expiring_write(&writer, packed, tick)) break;
        }
        Bytes bytes = bits_finish(&writer.bits);
        ExpiringEvents read;
        cr_assert(expiring_read(schema, packet_tick, bytes, &arena, &read), "round %d", round);
        assert_int(read.count, count);
        for (size_t i = 0; i < count; i++)
            cr_assert(read.items[i].field == sent[i].field && read.items[i].tick == sent[i].tick &&
                          value_equal(read.items[i].value, sent[i].value),
                      "round %d", round);

        if (bytes.size)
            section[random_below(&random, (uint32_t)bytes.size)] ^= (uint8_t)(1 << round % 8);
        if (!expiring_read(schema, packet_tick, bytes, &arena, &read)) assert_int(read.count, 0);
        for (size_t i = 0; i < read.count; i++)
            cr_assert(read.items[i].field->expires_ms &&
                      ticks_since(packet_tick, read.items[i].tick) >= 0);
        arena_clear(&arena);
    }
    arena_free(&arena);
    schema_destroy(schema);
}

Test(expiring, a_reliable_or_unknown_event_or_one_from_the_future_is_unreadable) {
    Schema *schema = schema_of_every_type();
    Arena arena = {0};
    ExpiringEvents read;
    cr_assert(expiring_read(schema, 0, BYTES("\x03"), &arena, &read));
    cr_assert_not(expiring_read(schema, 0, BYTES("\x01"), &arena, &read));
    cr_assert_not(expiring_read(schema, 0, BYTES("\x1f"), &arena, &read));
    cr_assert_not(expiring_read(schema, 0, BYTES("\x43\x01"), &arena, &read));
    arena_free(&arena);
    schema_destroy(schema);
}
