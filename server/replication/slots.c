#include "server/replication/slots.h"

#include "server/replication/block.h"
#include "support/numbers.h"

#include <assert.h>
#include <string.h>

enum {
    CAPACITY_STEP_MIN = 16,
    SPARE_BUCKETS = 32,
    PREFETCHED_BYTES_MAX = 2048,
    PREFETCHED_TURNS_MAX = 64,
    SLOTS_READ_PER_LOOK_UP = 8 /* Reading them in order is that much cheaper. */
};

static_assert(sizeof(Slot) == 10, "a crowd's memory is mostly slots");

/* Fair queueing: a slot that falls due waits one stride of virtual time, divided by its weight. A
 * stride passes while as many records are sent as the due slots weigh together. With equal weights
 * that is oldest first. */
static const double STRIDE = 0x1p24;
static const uint64_t HEAD_START = UINT64_C(1) << 56;

/* ---- The table ---- */

static size_t next_bucket(const Slots *slots, size_t at) {
    return at + 1 == slots->bucket_count ? 0 : at + 1;
}

/* The bucket that has the entity's slot, or else the empty one that would get it. */
static inline SlotIndex *bucket_of(const Slots *slots, EntityIndex entity) {
    size_t at = spread(entity, slots->bucket_count);
    while (slots->buckets[at] != NO_SLOT && slots->all[slots->buckets[at]].entity != entity)
        at = next_bucket(slots, at);
    return &slots->buckets[at];
}

/* The buckets behind it are filled again, since a search ends at an empty one. */
static void forget_entity(Slots *slots, Slot *slot) {
    if (!slot->entity) return;
    size_t at = (size_t)(bucket_of(slots, slot->entity) - slots->buckets);
    slot->entity = 0;
    slots->buckets[at] = NO_SLOT;
    for (SlotIndex moved; (moved = slots->buckets[at = next_bucket(slots, at)]) != NO_SLOT;) {
        slots->buckets[at] = NO_SLOT;
        *bucket_of(slots, slots->all[moved].entity) = moved;
    }
}

/* Until the next update, a slot may still have the index of an entity that has gone. */
Slot *slots_find(const Slots *slots, const Entity *entity) {
    if (!entity || !slots->count || entity->spawned_at > slots->updated_at) return NULL;
    SlotIndex index = *bucket_of(slots, entity_index(entity));
    return index != NO_SLOT && slot_is_in_view(&slots->all[index]) ? &slots->all[index] : NULL;
}

static size_t table_bytes(const Slots *slots) {
    return BITSET_WORDS(slots->capacity) * sizeof(uint64_t) +
           slots->bucket_count * sizeof(SlotIndex) + slots->capacity * sizeof(Slot);
}

static void grow(Slots *slots) {
    Slots old = *slots;
    slots->capacity += MAX(slots->capacity / 8, CAPACITY_STEP_MIN);
    slots->bucket_count = slots->capacity + slots->capacity / 2 + SPARE_BUCKETS;
    slots->unsettled = block_allocate(table_bytes(slots));
    slots->buckets = memset(slots->unsettled + BITSET_WORDS(slots->capacity), 0xFF,
                            slots->bucket_count * sizeof(SlotIndex));
    slots->all = (Slot *)(slots->buckets + slots->bucket_count);
    if (!old.count) return;

    memcpy(slots->unsettled, old.unsettled, BITSET_WORDS(old.count) * sizeof(uint64_t));
    memcpy(slots->all, old.all, old.count * sizeof(Slot));
    block_free(old.unsettled);
    for (size_t i = 0; i < slots->count; i++)
        if (slots->all[i].entity) *bucket_of(slots, slots->all[i].entity) = (SlotIndex)i;
}

static SlotIndex claim(Slots *slots, EntityIndex entity) {
    SlotIndex index = slots->first_unused;
    if (slots->unused_count) {
        slots->unused_count--;
        slots->first_unused = slots->all[index].next_unused;
    } else if (slots->count < slots->count_max) {
        if (slots->count == slots->capacity) grow(slots);
        index = (SlotIndex)slots->count++;
    } else {
        return NO_SLOT;
    }
    slots->all[index] = (Slot){.entity = entity & HANDLES_MAX};
    return *bucket_of(slots, entity) = index;
}

static void add_to_unused(Slots *slots, Slot *slot) {
    slot->next_unused = slots->first_unused;
    slots->first_unused = slots_index_of(slots, slot);
    slots->unused_count++;
}

/* A slot that is freed while queued is reused only once it has come out, in the right queue. */
static void release(Slots *slots, Slot *slot) {
    forget_entity(slots, slot);
    bitset_remove(slots->unsettled, slots_index_of(slots, slot));
    *slot = (Slot){.queued = slot->queued};
    if (!slot->queued) add_to_unused(slots, slot);
}

static ShortStamp shorten(const Slots *slots, Stamp tick) {
    return tick > slots->origin ? (ShortStamp)(tick - slots->origin) : 0;
}

/* A client that lacks something for this long is sent the whole entity again, which is never wrong.
 */
static void move_origin(Slots *slots, Stamp origin) {
    Stamp step = origin - slots->origin;
    slots->origin = origin;
    for (size_t i = 0; i < slots->count; i++) {
        Slot *slot = &slots->all[i];
        if (slot->state == SLOT_FREE) continue;
        slot->held -= (ShortStamp)MIN(slot->held, step);
        slot->sent -= (ShortStamp)MIN(slot->sent, step);
        slot->since -= (ShortStamp)MIN(slot->since, step);
    }
}

/* ---- The queues ---- */

static Turns *queue_of(Slots *slots, const Slot *slot) {
    return slot->owned ? &slots->own_queue : &slots->others_queue;
}

static inline void enqueue(Slots *slots, Turn turn) {
    Slot *slot = &slots->all[turn.slot];
    slot->queued = true;
    slots->due_weight += turn.weight;
    turns_add(queue_of(slots, slot), turn);
}

void slots_put_back(Slots *slots, Turn turn) {
    enqueue(slots, turn);
}

void slots_put_first(Slots *slots, SlotIndex index) {
    const Slot *slot = &slots->all[index];
    const Entity *entity = slot_is_in_view(slot) ? slots_entity_of(slots, slot) : NULL;
    Turn turn = {++slots->virtual_time - HEAD_START, entity ? entity->weight : 1, index};
    if (slot->queued)
        turns_bring_forward(queue_of(slots, slot), index, turn.at);
    else
        enqueue(slots, turn);
}

bool slots_take(Slots *slots, Turns *queue, Turn *turn) {
    while (turns_count(queue)) {
        *turn = turns_take(queue);
        slots->due_weight = slots_due_count(slots) ? slots->due_weight - turn->weight : 0;
        Slot *slot = &slots->all[turn->slot];
        slot->queued = false;
        if (!slots_is_settled(slots, turn->slot)) return true;
        if (slot->state == SLOT_FREE) add_to_unused(slots, slot);
    }
    return false;
}

/* ---- Updates ---- */

/* A settled slot lacked nothing at the update before. So all who keep up have one baseline, however
 * long ago each was last sent the entity, and can be sent the same body. */
static inline void make_due(Slots *slots, Slot *slot, float weight) {
    SlotIndex index = slots_index_of(slots, slot);
    if (slots_is_settled(slots, index)) slot->held = shorten(slots, slots->updated_before);
    bitset_add(slots->unsettled, index);
    slot->copies = 0;
    if (!slot->queued)
        enqueue(slots, (Turn){++slots->virtual_time + (uint64_t)(STRIDE / weight), weight, index});
}

static void begin(Slots *slots, Slot *slot, SlotState state) {
    slot->state = state & 3;
    slot->since = shorten(slots, slots->updated_at);
    make_due(slots, slot, state == SLOT_LEAVING ? 1 : slots_entity_of(slots, slot)->weight);
}

static void flag_from_log(const Slots *slots, const Changes *changes, uint64_t *flagged) {
    for (uint64_t i = slots->changes_read; i < changes->count; i++)
        __builtin_prefetch(
            &slots->buckets[spread(changes->log[i % CHANGES_KEPT], slots->bucket_count)]);
    for (uint64_t i = slots->changes_read; i < changes->count; i++) {
        SlotIndex index =
            slots->buckets[spread(changes->log[i % CHANGES_KEPT], slots->bucket_count)];
        if (index != NO_SLOT) __builtin_prefetch(&slots->all[index]);
    }
    for (uint64_t i = slots->changes_read; i < changes->count; i++) {
        SlotIndex index = *bucket_of(slots, changes->log[i % CHANGES_KEPT]);
        if (index != NO_SLOT) bitset_add(flagged, index);
    }
}

/* Without a branch on the tick, which could not be predicted. */
static void flag_from_table(const Slots *slots, const Changes *changes, uint64_t *flagged) {
    Tick before = (Tick)slots->updated_before;
    for (size_t first = 0; first < slots->count; first += 64) {
        uint64_t word = 0;
        for (size_t i = MIN(first + 64, slots->count); i-- > first;)
            word =
                2 * word + (ticks_since(before, changes->latest.items[slots->all[i].entity]) < 0);
        flagged[first / 64] = word;
    }
}

static inline void collect_change(Slots *slots, Slot *slot, const World *world) {
    const Entity *entity = slots_entity_of(slots, slot);
    bool has_gone = !entity || entity->spawned_at > slots->updated_before;
    if (has_gone) forget_entity(slots, slot);
    if (!slot_is_in_view(slot)) return;
    if (has_gone || entity->world != world)
        slots_dismiss(slots, slot);
    else if (entity_changed_at(entity, slot->owned) > slots->updated_before)
        make_due(slots, slot, entity->weight);
}

/* In a crowd the other views have just read the same entities. Elsewhere they are far in memory. */
static void prefetch_flagged(const Slots *slots, const uint64_t *flagged) {
    if (slots->count > slots->universe->entities.by_index.count / 16) return;
    FOR_EACH_MEMBER (i, flagged, slots->count)
        prefetch(slots_entity_of(slots, &slots->all[i]), offsetof(Entity, changes));
}

static void collect_changes(Slots *slots, const World *world) {
    const Changes *changes = &world->universe->changes;
    uint64_t flagged[BITSET_WORDS(NO_SLOT)], unread = changes->count - slots->changes_read;
    size_t count = slots->count;
    memset(flagged, 0, BITSET_WORDS(count) * sizeof(uint64_t));
    if (unread <= MIN(count / SLOTS_READ_PER_LOOK_UP, CHANGES_KEPT))
        flag_from_log(slots, changes, flagged);
    else
        flag_from_table(slots, changes, flagged);
    prefetch_flagged(slots, flagged);

    /* From another place each time, or the first slots would always be first in the queue. */
    size_t start = spread(slots->updated_at, count);
    for (size_t i = start; (i = bitset_next(flagged, i, count)) < count; i++)
        collect_change(slots, &slots->all[i], world);
    FOR_EACH_MEMBER (i, flagged, start) collect_change(slots, &slots->all[i], world);
}

void slots_begin_update(Slots *slots, const World *world, size_t in_view_max) {
    /* Slots that are leaving count too, so twice the view's size bounds the table. */
    slots->count_max = (uint32_t)MAX(slots->count_max, MIN(2 * in_view_max, NO_SLOT));
    slots->universe = world->universe;
    slots->updated_before = slots->updated_at;
    slots->updated_at = world->universe->tick;
    if (slots->updated_at - slots->origin > UINT16_MAX)
        move_origin(slots, slots->updated_at - UINT16_MAX / 2);
    if (slots->count) collect_changes(slots, world);
    slots->changes_read = world->universe->changes.count;
}

Slot *slots_admit(Slots *slots, const Entity *entity, bool owned) {
    SlotIndex index = slots->count ? *bucket_of(slots, entity_index(entity)) : NO_SLOT;
    if (index == NO_SLOT) index = claim(slots, entity_index(entity));
    if (index == NO_SLOT) return NULL;
    Slot *slot = &slots->all[index];
    if (slot_is_in_view(slot)) return slot;
    slots->in_view_count++;
    slot->owned = owned;
    begin(slots, slot, SLOT_ENTERING);
    return slot;
}

void slots_set_owned(Slots *slots, Slot *slot, bool owned) {
    if (slot->owned == owned) return;
    slot->owned = owned;
    begin(slots, slot, SLOT_ENTERING);
}

void slots_dismiss(Slots *slots, Slot *slot) {
    slots->in_view_count--;
    if (slot->ever_sent)
        begin(slots, slot, SLOT_LEAVING);
    else
        release(slots, slot);
}

void slots_end_update(Slots *slots) {
    slots->record_time = slots->due_weight > 0 ? (uint64_t)(STRIDE / slots->due_weight) : 0;
    turns_trim(&slots->others_queue);
}

/* ---- Packets ---- */

void slots_on_sent(Slots *slots, const SlotIndex *carried, size_t count) {
    ShortStamp packet = shorten(slots, slots->updated_at);
    for (size_t i = 0; i < count; i++) {
        Slot *slot = &slots->all[carried[i]];
        if (slot->copies < COPIES_MAX) slot->copies++;
        slot->ever_sent = true;
        slot->sent = packet;
    }
    slots->virtual_time += count * slots->record_time;
}

/* Outcomes come in the order of sending, so a loss matters only if no later copy is on its way. Its
 * turn did the client no good, so the slot gets it back, even if it has queued again since. */
static void on_lost(Slots *slots, Slot *slot, ShortStamp packet) {
    if (slot->sent != packet || slots_is_settled(slots, slots_index_of(slots, slot))) return;
    slot->copies = 0;
    slots_put_first(slots, slots_index_of(slots, slot));
}

static bool had_newest(const Slots *slots, const Slot *slot, ShortStamp packet) {
    if (slot->copies && slot->sent == packet) return true;
    const Entity *entity = slots_entity_of(slots, slot);
    return entity && entity_changed_at(entity, slot->owned) <= slots_tick_of(slots, packet);
}

static void on_arrived(Slots *slots, Slot *slot, ShortStamp packet) {
    if (slot->state == SLOT_LEAVING) {
        release(slots, slot);
        return;
    }
    slot->state = SLOT_LIVE;
    slot->held = MAX(slot->held, packet);
    if (had_newest(slots, slot, packet))
        bitset_remove(slots->unsettled, slots_index_of(slots, slot));
}

/* A packet of an earlier epoch may name a slot that this table lacks. One from before the origin
 * could have spoken of anything, so it counts as lost. */
void slots_on_outcome(Slots *slots, const SlotIndex *carried, size_t count, Stamp packet_tick,
                      bool arrived) {
    ShortStamp packet = shorten(slots, packet_tick);
    for (size_t i = 0; i < count; i++)
        if (carried[i] < slots->count) __builtin_prefetch(&slots->all[carried[i]]);
    for (size_t i = 0; i < count; i++) {
        Slot *slot = carried[i] < slots->count ? &slots->all[carried[i]] : NULL;
        if (!slot || slot->state == SLOT_FREE || packet < slot->since) continue;
        if (arrived && packet)
            on_arrived(slots, slot, packet);
        else
            on_lost(slots, slot, packet);
    }
}

Stamp slots_held_through(const Slots *slots) {
    Stamp held_through = slots->updated_at;
    FOR_EACH_MEMBER (index, slots->unsettled, slots->count)
        held_through = MIN(held_through, slots_tick_of(slots, slots->all[index].held));
    return held_through;
}

/* A small table is read whole, and a large one only where something has changed. */
void slots_prefetch(const Slots *slots) {
    if (!slots->count) return;
    size_t size_bytes = (size_t)((char *)(slots->all + slots->count) - (char *)slots->unsettled);
    prefetch(slots->unsettled, size_bytes <= PREFETCHED_BYTES_MAX
                                   ? size_bytes
                                   : BITSET_WORDS(slots->count) * sizeof(uint64_t));
    const Turns *queue = &slots->others_queue;
    if (turns_count(queue))
        prefetch(queue->all + queue->first,
                 MIN(turns_count(queue), PREFETCHED_TURNS_MAX) * sizeof(Turn));
}

void slots_prefetch_due(const Slots *slots) {
    const Turns *queue = &slots->others_queue;
    for (size_t i = queue->first; i < MIN(queue->end, queue->first + PREFETCHED_TURNS_MAX); i++)
        __builtin_prefetch(&slots->all[queue->all[i].slot]);
}

void slots_free(Slots *slots) {
    block_free(slots->unsettled);
    turns_free(&slots->own_queue);
    turns_free(&slots->others_queue);
    *slots = (Slots){0};
}
