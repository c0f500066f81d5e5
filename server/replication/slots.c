#include "server/replication/slots.h"

#include "protocol/bounds.h"
#include "support/numbers.h"

/* Fair queueing: a slot that falls due waits one stride of virtual time, divided by its weight. A
 * stride passes while as many records are sent as the due slots weigh together. With equal weights
 * that is oldest first. */
static const double STRIDE = 0x1p24;

void slots_put_back(Slots *slots, SlotIndex index) {
    Slot *slot = &slots->all.items[index];
    if (slot->queued) return;
    slot->queued = true;
    heap_push(slot->owned ? &slots->own_queue : &slots->others_queue,
              (HeapEntry){slot->turn, index});
}

static double weight_of(const Slot *slot) {
    return slot->entity ? slot->entity->weight : 1;
}

void slots_enqueue(Slots *slots, SlotIndex index) {
    Slot *slot = &slots->all.items[index];
    if (slot->queued) return;
    slot->turn = ++slots->virtual_time + (uint64_t)(STRIDE / weight_of(slot));
    slots_put_back(slots, index);
}

/* A slot that is freed while queued is reused only once it has come out, in the right queue. */
static void release(Slots *slots, SlotIndex index) {
    Slot *slot = &slots->all.items[index];
    *slot = (Slot){.queued = slot->queued};
    if (!slot->queued) ARRAY_PUSH(slots->unused, index);
}

bool slots_take(Slots *slots, Heap *queue, SlotIndex *index) {
    while (queue->count) {
        *index = (SlotIndex)heap_pop(queue).value;
        Slot *slot = &slots->all.items[*index];
        slot->queued = false;
        if (!delivery_is_settled(&slot->delivery)) return true;
        if (slot->state == SLOT_FREE) release(slots, *index);
    }
    return false;
}

void slots_on_sent(Slots *slots, SlotIndex index, Stamp packet_tick) {
    Slot *slot = &slots->all.items[index];
    delivery_on_sent(&slot->delivery, packet_tick);
    slot->newest_sent = packet_tick;
    if (slots->due_weight > 0) slots->virtual_time += (uint64_t)(STRIDE / slots->due_weight);
}

void slots_on_outcome(Slots *slots, SlotIndex index, Stamp packet_tick, bool arrived) {
    Slot *slot = index < slots->all.count ? &slots->all.items[index] : NULL;
    if (!slot || slot->state == SLOT_FREE || packet_tick < slot->since) return;
    delivery_on_outcome(&slot->delivery, packet_tick, arrived);
    if (!arrived) {
        if (delivery_is_due(&slot->delivery)) slots_put_back(slots, index);
    } else if (slot->state == SLOT_LEAVING) {
        release(slots, index);
    } else {
        slot->state = SLOT_LIVE;
        slot->lacking_since = packet_tick + 1;
    }
}

static void begin(Slots *slots, SlotIndex index, SlotState state, Stamp now) {
    Slot *slot = &slots->all.items[index];
    if (delivery_is_settled(&slot->delivery)) slot->lacking_since = slots->updated_at + 1;
    slot->state = (uint8_t)state;
    slot->since = now;
    slot->delivery = (Delivery){.changed = now};
    slots_enqueue(slots, index);
}

static bool is_owned(const View *view, const Entity *entity) {
    return view->player && entity->owner == view->player;
}

static void keep_in_view(Slots *slots, const View *view, Entity *entity, Stamp now) {
    SlotIndex index = (SlotIndex)entity->visit_slot;
    Slot *slot = &slots->all.items[index];
    slot->entity = entity;
    if (slot->state == SLOT_LEAVING || slot->state == SLOT_FREE ||
        slot->owned != is_owned(view, entity)) {
        slot->entity_id = entity->id;
        slot->owned = is_owned(view, entity);
        begin(slots, index, SLOT_ENTERING, now);
        return;
    }
    Stamp changed = MAX(entity->changed_at, slot->owned ? entity->owner_only_changed_at : 0);
    if (changed <= slot->delivery.changed) return;
    if (delivery_is_settled(&slot->delivery)) slot->lacking_since = slots->updated_at + 1;
    slot->delivery.changed = changed;
    slots_enqueue(slots, index);
}

/* Slots that are leaving count too, so twice the view's size bounds the table. */
static bool claim_slot(Slots *slots, const Viewing *viewing, Entity *entity) {
    if (slots->unused.count) {
        entity->visit_slot = slots->unused.items[--slots->unused.count];
        return true;
    }
    if (slots->all.count >= MIN(2 * viewing->entities_max, SLOTS_MAX)) return false;
    entity->visit_slot = (uint32_t)slots->all.count;
    ARRAY_PUSH(slots->all, (Slot){0});
    return true;
}

/* Marks each entity that has a slot: with `visit` if it is in view, and one less if it is leaving.
 */
static void mark_held(Slots *slots, const View *view, Viewing *viewing) {
    viewing->visit += 2;
    for (size_t i = 0; i < slots->all.count; i++) {
        Slot *slot = &slots->all.items[i];
        Entity *entity = view->world ? world_find(view->world, slot->entity_id) : NULL;
        slot->entity = NULL;
        if (!entity) continue;
        entity->visit = viewing->visit - (slot->state == SLOT_LEAVING);
        entity->visit_slot = (uint32_t)i;
    }
}

static void admit_visible(Slots *slots, const View *view, Viewing *viewing, Stamp now) {
    Neighbors *visible = &viewing->visible;
    size_t newcomers = 0;
    for (size_t i = 0; i < visible->count; i++) {
        if (visible->items[i].entity->visit >= viewing->visit - 1)
            keep_in_view(slots, view, visible->items[i].entity, now);
        else
            visible->items[newcomers++] = visible->items[i];
    }
    visible->count = newcomers;
    neighbors_sort(visible);
    for (size_t i = 0; i < newcomers && claim_slot(slots, viewing, visible->items[i].entity); i++)
        keep_in_view(slots, view, visible->items[i].entity, now);
}

static void dismiss_unseen(Slots *slots, Stamp now) {
    slots->unsettled.count = 0;
    slots->held_through = now;
    slots->due_weight = 0;
    for (size_t i = 0; i < slots->all.count; i++) {
        Slot *slot = &slots->all.items[i];
        if (!slot->entity && (slot->state == SLOT_ENTERING || slot->state == SLOT_LIVE)) {
            if (slot->newest_sent)
                begin(slots, (SlotIndex)i, SLOT_LEAVING, now);
            else
                release(slots, (SlotIndex)i);
        }
        if (delivery_is_settled(&slot->delivery)) continue;
        ARRAY_PUSH(slots->unsettled, (SlotIndex)i);
        if (slot->queued) slots->due_weight += weight_of(slot);
        slots->held_through = MIN(slots->held_through, slot->lacking_since - 1);
    }
}

void slots_update(Slots *slots, View *view, Viewing *viewing, Stamp now) {
    mark_held(slots, view, viewing);
    view_gather(view, viewing);
    admit_visible(slots, view, viewing, now);
    dismiss_unseen(slots, now);
    slots->updated_at = now;
}

const Slot *slots_find(const Slots *slots, uint64_t entity_id) {
    for (size_t i = 0; i < slots->all.count; i++) {
        const Slot *slot = &slots->all.items[i];
        if (slot->entity_id == entity_id &&
            (slot->state == SLOT_ENTERING || slot->state == SLOT_LIVE))
            return slot;
    }
    return NULL;
}

void slots_free(Slots *slots) {
    free(slots->all.items);
    free(slots->unused.items);
    free(slots->own_queue.items);
    free(slots->others_queue.items);
    free(slots->unsettled.items);
    *slots = (Slots){0};
}
