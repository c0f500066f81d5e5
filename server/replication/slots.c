#include "server/replication/slots.h"

#include "support/numbers.h"

#include <assert.h>
#include <string.h>

enum {
    NO_SLOT = UINT16_MAX,
    CAPACITY_STEP_MIN = 16,
    PREFETCHED_BUCKETS_BYTES = 512
};

static_assert(sizeof(Slot) <= CACHE_LINE_BYTES, "a record touches one line of the table");

/* Fair queueing: a slot that falls due waits one stride of virtual time, divided by its weight. A
 * stride passes while as many records are sent as the due slots weigh together. With equal weights
 * that is oldest first. */
static const double STRIDE = 0x1p24;

static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15; /* Its multiples spread evenly. */

static SlotIndex index_of(const Slots *slots, const Slot *slot) {
    return (SlotIndex)(slot - slots->all);
}

/* By address, so that looking an entity up does not read it. */
static SlotIndex *bucket_of(const Slots *slots, const Entity *entity) {
    return &slots->buckets[(uintptr_t)entity * GOLDEN_RATIO >> (64 - slots->bucket_bits)];
}

static void add_to_bucket(Slots *slots, Slot *slot) {
    SlotIndex *bucket = bucket_of(slots, slot->entity);
    slot->next_in_bucket = *bucket;
    *bucket = index_of(slots, slot);
}

static void remove_from_bucket(Slots *slots, const Slot *slot) {
    SlotIndex *link = bucket_of(slots, slot->entity);
    while (&slots->all[*link] != slot) link = &slots->all[*link].next_in_bucket;
    *link = slot->next_in_bucket;
}

/* Leaving or not. */
static Slot *find(const Slots *slots, const Entity *entity) {
    SlotIndex index = slots->count ? *bucket_of(slots, entity) : NO_SLOT;
    while (index != NO_SLOT && slots->all[index].entity != entity)
        index = slots->all[index].next_in_bucket;
    return index == NO_SLOT ? NULL : &slots->all[index];
}

Slot *slots_find(const Slots *slots, const Entity *entity) {
    Slot *slot = find(slots, entity);
    return slot && slot_is_in_view(slot) ? slot : NULL;
}

void slots_prefetch_for(const Slots *slots, const Entity *entity) {
    SlotIndex index = slots->count ? *bucket_of(slots, entity) : NO_SLOT;
    if (index != NO_SLOT) prefetch(&slots->all[index], sizeof(Slot));
}

static void grow(Slots *slots) {
    slots->capacity += MAX(slots->capacity / 4, CAPACITY_STEP_MIN);
    Slot *larger = allocate_aligned(slots->capacity * sizeof(Slot));
    if (slots->count) memcpy(larger, slots->all, slots->count * sizeof(Slot));
    free(slots->all);
    slots->all = larger;

    free(slots->buckets);
    slots->bucket_bits = bit_width(slots->capacity) + 1;
    slots->buckets = allocate((size_t)1 << slots->bucket_bits, sizeof(SlotIndex));
    for (size_t i = 0; i < (size_t)1 << slots->bucket_bits; i++) slots->buckets[i] = NO_SLOT;
    for (size_t i = 0; i < slots->count; i++)
        if (slots->all[i].entity) add_to_bucket(slots, &slots->all[i]);
}

static Slot *claim(Slots *slots, Entity *entity) {
    if (!slots->unused.count && slots->count == slots->count_max) return NULL;
    if (!slots->unused.count && slots->count == slots->capacity) grow(slots);
    SlotIndex index = slots->unused.count ? slots->unused.items[--slots->unused.count]
                                          : (SlotIndex)slots->count++;
    Slot *slot = &slots->all[index];
    *slot = (Slot){.entity = entity,
                   .holder_place = entity_hold(entity, (Holder){slots->changed, index})};
    add_to_bucket(slots, slot);
    return slot;
}

/* A slot that is freed while queued is reused only once it has come out, in the right queue. */
static void release(Slots *slots, Slot *slot) {
    remove_from_bucket(slots, slot);
    entity_let_go(slot->entity, slot->holder_place);
    bitset_remove(slots->unsettled, index_of(slots, slot));
    *slot = (Slot){.queued = slot->queued};
    if (!slot->queued) ARRAY_PUSH(slots->unused, index_of(slots, slot));
}

static float weight_of(const Slot *slot) {
    return slot_is_in_view(slot) ? slot->entity->weight : 1;
}

void slots_put_back(Slots *slots, SlotIndex index) {
    Slot *slot = &slots->all[index];
    if (slot->queued) return;
    slot->queued = true;
    Turn turn = {slot->turn, weight_of(slot), index};
    slots->due_weight += turn.weight;
    turns_add(slot->owned ? &slots->own_queue : &slots->others_queue, turn);
}

static void unsettle(Slots *slots, Slot *slot, Stamp changed_at) {
    if (delivery_is_settled(&slot->delivery)) slot->lacking_since = slots->updated_at + 1;
    slot->delivery.changed = changed_at;
    bitset_add(slots->unsettled, index_of(slots, slot));
    if (slot->queued) return;
    slot->turn = ++slots->virtual_time + (uint64_t)(STRIDE / weight_of(slot));
    slots_put_back(slots, index_of(slots, slot));
}

static void begin(Slots *slots, Slot *slot, SlotState state, Stamp now) {
    slot->state = state & 3;
    slot->since = now;
    unsettle(slots, slot, now);
    slot->delivery = (Delivery){.changed = now};
}

static void widen_bitset(uint64_t **bitset, size_t old_count, size_t new_count) {
    uint64_t *wider = allocate(BITSET_WORDS(new_count), sizeof(uint64_t));
    if (*bitset) memcpy(wider, *bitset, BITSET_WORDS(old_count) * sizeof(uint64_t));
    free(*bitset);
    *bitset = wider;
}

/* Slots that are leaving count too, so twice the view's size bounds the table. */
void slots_begin_update(Slots *slots, size_t in_view_max) {
    if (slots->count_max >= MIN(2 * in_view_max, NO_SLOT)) return;
    size_t count_max = MIN(2 * MAX(in_view_max, slots->count_max), NO_SLOT);
    widen_bitset(&slots->changed, slots->count_max, count_max);
    widen_bitset(&slots->unsettled, slots->count_max, count_max);
    slots->count_max = count_max;
    for (const Slot *slot = slots->all; slots->count && slot < slots->all + slots->count; slot++)
        if (slot->entity)
            slot->entity->holders.places.items[slot->holder_place].flags = slots->changed;
}

static void collect_change(Slots *slots, Slot *slot, const World *world, Stamp now) {
    if (!slot_is_in_view(slot)) return;
    const Entity *entity = slot->entity;
    Stamp changed_at = MAX(entity->changed_at, slot->owned ? entity->owner_only_changed_at : 0);
    if (entity->world != world)
        slots_dismiss(slots, slot, now);
    else if (changed_at > slot->delivery.changed)
        unsettle(slots, slot, changed_at);
}

static void collect_from(Slots *slots, size_t first, const World *world, Stamp now) {
    for (size_t index = first;
         (index = bitset_next(slots->changed, index, slots->count)) < slots->count; index++) {
        bitset_remove(slots->changed, index);
        collect_change(slots, &slots->all[index], world, now);
    }
}

void slots_collect_changes(Slots *slots, const World *world, Stamp now) {
    FOR_EACH_MEMBER (index, slots->changed, slots->count)
        prefetch(&slots->all[index], sizeof(Slot));
    /* From another place each time, or the first slots would always be first in the queue. */
    collect_from(slots, (now * GOLDEN_RATIO >> 32) * slots->count >> 32, world, now);
    collect_from(slots, 0, world, now);
}

Slot *slots_admit(Slots *slots, Entity *entity, bool owned, Stamp now) {
    Slot *slot = find(slots, entity);
    if (!slot) slot = claim(slots, entity);
    if (!slot) return NULL;
    assert(!slot_is_in_view(slot));
    slots->in_view_count++;
    slot->owned = owned;
    begin(slots, slot, SLOT_ENTERING, now);
    return slot;
}

void slots_set_owned(Slots *slots, Slot *slot, bool owned, Stamp now) {
    if (slot->owned == owned) return;
    slot->owned = owned;
    begin(slots, slot, SLOT_ENTERING, now);
}

void slots_dismiss(Slots *slots, Slot *slot, Stamp now) {
    slots->in_view_count--;
    if (slot->ever_sent)
        begin(slots, slot, SLOT_LEAVING, now);
    else
        release(slots, slot);
}

void slots_end_update(Slots *slots, Stamp now) {
    slots->updated_at = now;
    slots->record_time = slots->due_weight > 0 ? (uint64_t)(STRIDE / slots->due_weight) : 0;
}

bool slots_take(Slots *slots, Turns *queue, SlotIndex *index) {
    while (turns_count(queue)) {
        Turn turn = turns_take(queue);
        slots->due_weight = slots_due_count(slots) ? slots->due_weight - turn.weight : 0;
        *index = turn.slot;
        Slot *slot = &slots->all[turn.slot];
        slot->queued = false;
        if (!delivery_is_settled(&slot->delivery)) return true;
        if (slot->state == SLOT_FREE) ARRAY_PUSH(slots->unused, turn.slot);
    }
    return false;
}

void slots_on_sent(Slots *slots, SlotIndex index, Stamp packet_tick) {
    Slot *slot = &slots->all[index];
    delivery_on_sent(&slot->delivery, packet_tick);
    slot->ever_sent = true;
    slots->virtual_time += slots->record_time;
}

static void on_outcome(Slots *slots, SlotIndex index, Stamp packet_tick, bool arrived) {
    Slot *slot = &slots->all[index];
    if (slot->state == SLOT_FREE || packet_tick < slot->since) return;
    delivery_on_outcome(&slot->delivery, packet_tick, arrived);
    if (!arrived) {
        if (delivery_is_due(&slot->delivery)) slots_put_back(slots, index);
    } else if (slot->state == SLOT_LEAVING) {
        release(slots, slot);
    } else {
        slot->state = SLOT_LIVE;
        slot->lacking_since = packet_tick + 1;
        if (delivery_is_settled(&slot->delivery)) bitset_remove(slots->unsettled, index);
    }
}

/* A packet of an earlier epoch may name a slot that this table lacks. */
void slots_on_outcome(Slots *slots, const SlotIndex *carried, size_t count, Stamp packet_tick,
                      bool arrived) {
    for (size_t i = 0; i < count; i++)
        if (carried[i] < slots->count) prefetch(&slots->all[carried[i]], sizeof(Slot));
    for (size_t i = 0; i < count; i++)
        if (carried[i] < slots->count) on_outcome(slots, carried[i], packet_tick, arrived);
}

Stamp slots_held_through(const Slots *slots) {
    Stamp held_through = slots->updated_at;
    FOR_EACH_MEMBER (index, slots->unsettled, slots->count)
        held_through = MIN(held_through, slots->all[index].lacking_since - 1);
    return held_through;
}

void slots_prefetch(const Slots *slots) {
    prefetch(slots->changed, BITSET_WORDS(slots->count) * sizeof(uint64_t));
    prefetch(slots->unsettled, BITSET_WORDS(slots->count) * sizeof(uint64_t));
    prefetch(slots->others_queue.all.items, 1);
    prefetch(slots->buckets,
             MIN(sizeof(SlotIndex) << slots->bucket_bits, PREFETCHED_BUCKETS_BYTES));
}

void slots_free(Slots *slots) {
    for (size_t i = 0; i < slots->count; i++)
        if (slots->all[i].entity) entity_let_go(slots->all[i].entity, slots->all[i].holder_place);
    free(slots->all);
    free(slots->changed);
    free(slots->unsettled);
    free(slots->buckets);
    free(slots->unused.items);
    free(slots->own_queue.all.items);
    free(slots->others_queue.all.items);
    *slots = (Slots){0};
}
