#include "server/replication/packer.h"

static const RecordBody LEAVE = {.type = RECORD_LEAVE};

/* What has been chosen for the packet so far. */
typedef struct Load {
    Extent extent;
    size_t count, least_bits;
} Load;

void packer_choose_repeats(Packer *packer, const Slots *slots, unsigned copies_wanted) {
    packer->repeats.count = 0;
    if (copies_wanted < 2) return;
    unsigned most_copies = 0;
    FOR_EACH_MEMBER (index, slots->unsettled, slots->count)
        most_copies = MAX(most_copies, (unsigned)slots->all[index].copies);

    for (unsigned copies = MIN(most_copies, copies_wanted - 1); copies > 0; copies--) {
        FOR_EACH_MEMBER (index, slots->unsettled, slots->count) {
            const Slot *slot = &slots->all[index];
            if (slot->copies == copies && !slot->queued)
                ARRAY_PUSH(packer->repeats, (SlotIndex)index);
        }
    }
}

static const RecordBody *body_for(Packer *packer, const Slots *slots, const Slot *slot) {
    if (!slot_is_in_view(slot)) return &LEAVE;
    bool entering = slot->state == SLOT_ENTERING;
    Baseline baseline = {entering ? 0 : slots_tick_of(slots, slot->held), entering, slot->owned};
    return bodies_get(&packer->bodies, slot->entity, baseline);
}

/* A record's size is known only once the frame is, so this errs towards too many. */
static bool has_room(const Load *load, size_t limit_bytes) {
    return load->count < limit_bytes / SHORT_RECORD_BYTES && load->least_bits < 8 * limit_bytes;
}

static inline void choose(Packer *packer, const Slots *slots, Load *load, SlotIndex index,
                          size_t limit_bytes) {
    const Slot *slot = &slots->all[index];
    const RecordBody *body = body_for(packer, slots, slot);
    packer->chosen[load->count++] = (SlotRecord){body, index, (uint16_t)limit_bytes, slot->owned};
    load->least_bits += body->size_bits;
    extent_include_body(&load->extent, index, body);
}

static void choose_due(Packer *packer, Slots *slots, Load *load, const PackLimits *limits) {
    Turns *queues[] = {&slots->others_queue, &slots->own_queue, &slots->others_queue};
    for (size_t i = limits->others_first ? 0 : 1; i < COUNT_OF(queues); i++)
        while (has_room(load, limits->due_bytes + SHORT_RECORD_BYTES) &&
               slots_take(slots, queues[i], &packer->taken[load->count]))
            choose(packer, slots, load, packer->taken[load->count].slot,
                   load->count ? limits->due_bytes : limits->first_bytes);
}

static void return_unwritten(Packer *packer, Slots *slots, size_t count, size_t due_count) {
    while (count-- > packer->batch.count) {
        if (count < due_count)
            slots_put_back(slots, packer->taken[count]);
        else
            ARRAY_PUSH(packer->repeats, packer->chosen[count].slot);
    }
}

Bytes packer_fill(Packer *packer, Slots *slots, const Schema *schema, const PackLimits *limits) {
    packer->batch.count = 0;
    if (!slots->count) return (Bytes){packer->storage, 0};
    bodies_begin_packet(&packer->bodies, schema, slots->universe);
    Load load = {0};
    if (limits->first_bytes) choose_due(packer, slots, &load, limits);
    size_t due_count = load.count;
    while (packer->repeats.count && has_room(&load, limits->spare_bytes))
        choose(packer, slots, &load, packer->repeats.items[--packer->repeats.count],
               limits->spare_bytes);

    RecordWriter writer = records_start(schema, (Tick)slots->updated_at, &load.extent,
                                        packer->storage, sizeof packer->storage);
    ARRAY_RESERVE(packer->batch, load.count);
    packer->batch.count = records_write_bodies(&writer, packer->chosen, load.count);
    for (size_t i = 0; i < packer->batch.count; i++) {
        const SlotRecord *record = &packer->chosen[i];
        packer->batch.items[i] = record->slot;
        if (record->body != &LEAVE) bodies_count_sent(record->body, &writer.frame);
    }
    slots_on_sent(slots, packer->batch.items, packer->batch.count);
    return_unwritten(packer, slots, load.count, due_count);
    return records_finish(&writer);
}

void packer_free(Packer *packer) {
    free(packer->repeats.items);
    free(packer->batch.items);
    bodies_free(&packer->bodies);
}
