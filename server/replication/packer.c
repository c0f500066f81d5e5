#include "server/replication/packer.h"

/* Records are seldom shorter, so this many bytes a record picks enough to fill a packet. */
enum {
    SHORT_RECORD_BYTES = 5
};

/* All that a record's body may know of its viewer. */
typedef struct Baseline {
    Stamp acked;
    bool entering, owned;
} Baseline;

void packer_choose_repeats(Packer *packer, const Slots *slots, unsigned copies_wanted) {
    packer->repeats.count = 0;
    if (copies_wanted < 2) return;
    unsigned most_copies = 0;
    FOR_EACH_MEMBER (index, slots->unsettled, slots->count)
        most_copies = MAX(most_copies, (unsigned)slots->all[index].delivery.copies);

    for (unsigned copies = MIN(most_copies, copies_wanted - 1); copies > 0; copies--) {
        FOR_EACH_MEMBER (index, slots->unsettled, slots->count) {
            const Slot *slot = &slots->all[index];
            if (slot->delivery.copies == copies && !slot->queued &&
                delivery_wants_repeat(&slot->delivery, copies_wanted))
                ARRAY_PUSH(packer->repeats, (SlotIndex)index);
        }
    }
}

static void take_from(Packer *packer, Slots *slots, Turns *queue, size_t batch_max) {
    SlotIndex index;
    while (packer->batch.count < batch_max && slots_take(slots, queue, &index))
        ARRAY_PUSH(packer->batch, index);
}

static bool carries_motion(const Slot *slot) {
    return slot_is_in_view(slot) && slot->entity->moved_at > slot->delivery.acked;
}

/* A record has everything that is not acknowledged, so it stands whatever was lost before it. */
static Record describe(const Entity *entity, Baseline baseline, const Schema *schema,
                       Arena *arena) {
    Record record = {.id = entity->id,
                     .kind = (uint32_t)(entity->kind - schema->game.kinds),
                     .has_motion = entity->moved_at > baseline.acked,
                     .motion = entity->motion,
                     .fields = entity_changes(entity, baseline.acked, baseline.owned, arena)};
    record.motion.teleport = entity->teleported_at > baseline.acked;
    record.type = record.fields ? RECORD_CHANGE : RECORD_MOVE;
    if (!baseline.entering) return record;
    record.type = RECORD_ENTER;
    if (!record.fields)
        record.fields = arena_allocate(arena, entity->field_count, sizeof(FreshetValue));
    return record;
}

/* Lasts until the next call. */
static RecordBody body_for(Packer *packer, const Slot *slot, const Schema *schema, Stamp tick) {
    if (!slot_is_in_view(slot)) return (RecordBody){.type = RECORD_LEAVE};
    Baseline baseline = {slot->delivery.acked, slot->state == SLOT_ENTERING, slot->owned};
    Record record = describe(slot->entity, baseline, schema, &packer->arena);
    return record_body(schema, (Tick)tick, &record, packer->body_storage);
}

/* Returns how many of the batch are due; the rest are repeats. */
static size_t choose_batch(Packer *packer, Slots *slots, const PackLimits *limits) {
    size_t batch_max = limits->first_bytes ? limits->due_bytes / SHORT_RECORD_BYTES + 1 : 0;
    packer->batch.count = 0;
    if (limits->others_first) take_from(packer, slots, &slots->others_queue, batch_max);
    take_from(packer, slots, &slots->own_queue, batch_max);
    take_from(packer, slots, &slots->others_queue, batch_max);
    size_t due_count = packer->batch.count;
    while (packer->repeats.count && packer->batch.count < limits->spare_bytes / SHORT_RECORD_BYTES)
        ARRAY_PUSH(packer->batch, packer->repeats.items[--packer->repeats.count]);
    return due_count;
}

static void return_unwritten(Packer *packer, Slots *slots, size_t due_count, size_t written) {
    while (packer->batch.count > written) {
        SlotIndex index = packer->batch.items[--packer->batch.count];
        if (packer->batch.count < due_count)
            slots_put_back(slots, index);
        else
            ARRAY_PUSH(packer->repeats, index);
    }
}

Bytes packer_fill(Packer *packer, Slots *slots, const Schema *schema, Stamp tick,
                  const PackLimits *limits) {
    size_t due_count = choose_batch(packer, slots, limits);
    Extent extent = {0};
    for (size_t i = 0; i < packer->batch.count; i++) {
        const Slot *slot = &slots->all[packer->batch.items[i]];
        extent_include(&extent, packer->batch.items[i],
                       carries_motion(slot) ? &slot->entity->motion : NULL);
    }

    arena_clear(&packer->arena);
    RecordWriter writer =
        records_start(schema, (Tick)tick, &extent, packer->storage, sizeof packer->storage);
    for (size_t i = 0; i < packer->batch.count; i++) {
        SlotIndex index = packer->batch.items[i];
        const Slot *slot = &slots->all[index];
        RecordBody body = body_for(packer, slot, schema, tick);
        size_t limit_bytes = i >= due_count ? limits->spare_bytes
                             : i            ? limits->due_bytes
                                            : limits->first_bytes;
        if (!record_write_body(&writer, index, slot->owned, &body, limit_bytes)) break;
        slots_on_sent(slots, index, tick);
    }
    return_unwritten(packer, slots, due_count, writer.count);
    return records_finish(&writer);
}

void packer_free(Packer *packer) {
    free(packer->repeats.items);
    free(packer->batch.items);
    arena_free(&packer->arena);
}
