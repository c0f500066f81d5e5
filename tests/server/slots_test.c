/* Who is sent what, and in which order, with nothing but slots and the packer. */
#include "server/replication/packer.h"
#include "tests/helpers/check.h"

enum {
    SIDE = 1000 * EIGHTHS_PER_UNIT,
    ORCS = 200
};

static Schema *schema;
static Universe universe = {.tick = 1};
static World world;
static Entity *orcs[ORCS];
static Packer packer;
static Arena arena;

static void setup(void) {
    const FreshetField *fields = FRESHET_FIELDS({.name = "health", .type = FRESHET_INT});
    schema = schema_create(
        &(FreshetSchema){.id = "slots", .kinds = FRESHET_KINDS({.name = "orc", .fields = fields})},
        &(Failure){0});
    world = world_create(&universe, FLAT_SPACE(SIDE));
    for (int i = 0; i < ORCS; i++) orcs[i] = world_spawn(&world, schema->game.kinds, (Point){i, i});
}

TestSuite(slots, .init = setup);

static void update(Slots *slots) {
    slots_begin_update(slots, &world, ORCS);
    slots_end_update(slots);
}

/* Returns the first record. */
static Record send(Slots *slots, size_t limit_bytes) {
    Bytes packet = packer_fill(&packer, slots, schema,
                               &(PackLimits){.first_bytes = 1000, .due_bytes = limit_bytes});
    const Record *records;
    size_t count;
    cr_assert(records_read(schema, (Tick)universe.tick, packet, &arena, &records, &count) && count);
    return records[0];
}

static void deliver_all(Slots *slots) {
    while (slots_due_count(slots)) {
        send(slots, 1000);
        slots_on_outcome(slots, packer.batch.items, packer.batch.count, universe.tick, true);
    }
}

/* Each orc gets the slot of its own number. */
static void hold_all(Slots *slots) {
    slots_begin_update(slots, &world, ORCS);
    for (int i = 0; i < ORCS; i++) slots_admit(slots, orcs[i], false);
    slots_end_update(slots);
    deliver_all(slots);
}

static void move(int count) {
    universe.tick++;
    for (int i = 0; i < count; i++)
        entity_teleport(orcs[i], (Point){i, (int32_t)(universe.tick % SIDE)});
}

Test(slots, viewers_who_keep_up_share_one_body_whenever_they_came) {
    static Slots viewers[10];
    for (size_t i = 0; i < COUNT_OF(viewers); i++) {
        universe.tick++;
        hold_all(&viewers[i]);
    }
    universe.tick++;
    for (size_t i = 0; i < COUNT_OF(viewers); i++) update(&viewers[i]);
    move(5);
    for (size_t i = 0; i < COUNT_OF(viewers); i++) {
        update(&viewers[i]);
        assert_int(slots_due_count(&viewers[i]), 5);
        deliver_all(&viewers[i]);
    }
    assert_int(packer.bodies.all.count, 5);
}

Test(slots, a_lost_record_goes_first_even_if_its_entity_has_queued_again) {
    static Slots slots;
    hold_all(&slots);
    move(ORCS);
    update(&slots);
    SlotIndex lost = (SlotIndex)send(&slots, 0).slot;
    Stamp sent_at = universe.tick;
    move(ORCS);
    update(&slots);
    slots_on_outcome(&slots, &lost, 1, sent_at, false);
    assert_int(slots_due_count(&slots), ORCS);
    Record again = send(&slots, 0);
    assert_int(again.slot, lost);
    assert_int(again.motion.from.y, universe.tick);
}

Test(slots, an_entity_that_takes_over_an_index_is_not_taken_for_the_old_one) {
    static Slots slots;
    hold_all(&slots);
    universe.tick++;
    EntityIndex index = entity_index(orcs[7]);
    world_remove(orcs[7]);
    Entity *heir = world_spawn(&world, schema->game.kinds, (Point){0});
    assert_int(entity_index(heir), index);
    cr_assert_null(slots_find(&slots, heir));
    slots_begin_update(&slots, &world, ORCS);
    cr_assert_null(slots_find(&slots, heir));
    slots_admit(&slots, heir, false);
    slots_end_update(&slots);
    assert_int(send(&slots, 0).type, RECORD_LEAVE);
    assert_int(send(&slots, 0).id, heir->id);
}

Test(slots, what_is_lacking_for_longer_than_short_stamps_reach_still_arrives) {
    static Slots slots;
    hold_all(&slots);
    entity_set_field(orcs[3], 0, freshet_int(42), ++universe.tick, NULL);
    update(&slots);
    SlotIndex slot = (SlotIndex)send(&slots, 0).slot;
    Stamp sent_at = universe.tick;
    for (int i = 0; i < 100; i++) {
        universe.tick += 2048;
        update(&slots);
        cr_assert_lt(slots_held_through(&slots), sent_at);
    }
    slots_on_outcome(&slots, &slot, 1, sent_at, false);
    assert_int(send(&slots, 0).fields[0].as.integer, 42);
    slots_on_outcome(&slots, &slot, 1, universe.tick, true);
    assert_int(slots_held_through(&slots), universe.tick);

    move(1);
    update(&slots);
    assert_int(send(&slots, 0).type, RECORD_MOVE);
}
