/* What two viewers are sent about one entity. */
#include "server/replication/packer.h"
#include "server/world/world.h"
#include "tests/helpers/check.h"

enum {
    SIDE = 100000 * EIGHTHS_PER_UNIT,
    SPEED = 1234
};

static Schema *schema;
static Universe universe = {.tick = 1};
static Packer packer;
static Arena arena;

static char *as_digits(const uint8_t *bits, size_t count) {
    char *digits = arena_allocate(&arena, count + 1, 1);
    for (size_t i = 0; i < count; i++) digits[i] = bits[i / 8] >> i % 8 & 1 ? '1' : '0';
    return digits;
}

/* Sends and delivers all that is due. Returns the last record's body, which the packet must hold.
 */
static const char *last_body(Slots *slots, const World *world, RecordType type, uint32_t slot) {
    if (slots->updated_at < universe.tick) slots_begin_update(slots, world, 2);
    slots_end_update(slots);
    Bytes packet =
        packer_fill(&packer, slots, schema, &(PackLimits){.first_bytes = 500, .due_bytes = 500});
    slots_on_outcome(slots, packer.batch.items, packer.batch.count, universe.tick, true);

    const Record *records;
    size_t count;
    cr_assert(records_read(schema, (Tick)universe.tick, packet, &arena, &records, &count));
    assert_int(count, slot + 1);
    assert_int(records[slot].slot, slot);
    assert_int(records[slot].type, type);
    uint8_t storage[RECORD_BYTES_MAX];
    RecordBody body =
        record_body(schema, (Tick)universe.tick, &records[slot], storage, &(BodySizes){0});
    const char *digits = as_digits(body.bits, body.size_bits);
    assert_contains(as_digits(packet.data, packet.size * 8), digits);
    return digits;
}

static void admit(Slots *slots, Entity *entity, bool owned) {
    if (slots->updated_at < universe.tick) slots_begin_update(slots, entity->world, 2);
    slots_admit(slots, entity, owned);
}

Test(packer, two_viewers_get_the_same_body_whatever_else_their_packets_hold) {
    const FreshetField *fields = FRESHET_FIELDS({.name = "health", .type = FRESHET_INT});
    schema = schema_create(
        &(FreshetSchema){.id = "bodies", .kinds = FRESHET_KINDS({.name = "orc", .fields = fields})},
        &(Failure){0});
    World world = world_create(&universe, FLAT_SPACE(SIDE));
    Entity *far = world_spawn(&world, schema->game.kinds, (Point){SIDE, 5});
    Entity *orc = world_spawn(&world, schema->game.kinds, (Point){7001, 9003});
    Slots ann = {0}, bob = {0};
    admit(&ann, orc, false);
    admit(&bob, far, true);
    admit(&bob, orc, false);
    assert_text(last_body(&ann, &world, RECORD_ENTER, 0), last_body(&bob, &world, RECORD_ENTER, 1));

    for (RecordType type = RECORD_MOVE; type <= RECORD_CHANGE; type++) {
        universe.tick++;
        entity_walk(far, &(Point){800 * (int32_t)universe.tick, 0}, 1, SPEED);
        entity_walk(orc, &(Point){0, 800 * (int32_t)universe.tick}, 1, SPEED);
        if (type == RECORD_CHANGE) entity_set_field(orc, 0, freshet_int(7), universe.tick, NULL);
        assert_text(last_body(&ann, &world, type, 0), last_body(&bob, &world, type, 1));
    }
    slots_free(&ann);
    slots_free(&bob);
    world_free(&world);
}

static size_t send_and_count_bits(Slots *slots, const World *world) {
    if (slots->updated_at < universe.tick) slots_begin_update(slots, world, 2);
    slots_end_update(slots);
    Bytes packet =
        packer_fill(&packer, slots, schema, &(PackLimits){.first_bytes = 500, .due_bytes = 500});
    slots_on_outcome(slots, packer.batch.items, packer.batch.count, universe.tick, true);
    const Record *records;
    size_t count, bits = 0;
    cr_assert(records_read(schema, (Tick)universe.tick, packet, &arena, &records, &count));
    for (size_t i = 0; i < count; i++) bits += records[i].size_bits;
    return bits - 16; /* A frame that starts at the world's corner. */
}

Test(packer, every_bit_of_a_record_is_tallied_once_for_each_viewer) {
    const FreshetField *fields =
        FRESHET_FIELDS({"health", FRESHET_INT, .max = 127}, {"angry", FRESHET_BOOL});
    schema = schema_create(
        &(FreshetSchema){.id = "tally", .kinds = FRESHET_KINDS({"rock"}, {"orc", fields})},
        &(Failure){0});
    World world = world_create(&universe, FLAT_SPACE(SIDE));
    Entity *rock = world_spawn(&world, &schema->game.kinds[0], (Point){9000, 9000});
    Entity *orc = world_spawn(&world, &schema->game.kinds[1], (Point){0, 0});
    Slots viewers[3] = {0};
    size_t sent_bits = 0;
    for (size_t i = 0; i < COUNT_OF(viewers); i++) {
        admit(&viewers[i], orc, !i);
        if (i) admit(&viewers[i], rock, false);
        sent_bits += send_and_count_bits(&viewers[i], &world);
    }
    for (int health = 1; health <= 4; health++) {
        universe.tick++;
        entity_walk(orc, &(Point){0, 800 * health}, 1, SPEED);
        if (health % 2) entity_set_field(orc, 0, freshet_int(health), universe.tick, NULL);
        for (size_t i = 0; i < COUNT_OF(viewers); i++) {
            sent_bits += send_and_count_bits(&viewers[i], &world);
            if (health == 2) bodies_traffic(&packer.bodies); /* Reading it counts nothing twice. */
        }
    }
    const KindTraffic *rocks = bodies_traffic(&packer.bodies), *orcs = rocks + 1;
    assert_int(orcs->field_bits[0], 3 * 3 * 7);
    assert_int(orcs->field_bits[1], 3);
    assert_between(rocks->motion_bits, 2 * 30, 2 * 60);
    assert_int(rocks->header_bits + rocks->motion_bits + orcs->header_bits + orcs->motion_bits +
                   orcs->field_bits[0] + orcs->field_bits[1],
               sent_bits);
    for (size_t i = 0; i < COUNT_OF(viewers); i++) slots_free(&viewers[i]);
    world_free(&world);
}
