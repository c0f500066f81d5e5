/* Lag compensation. On a full link each entity is stale by a different amount, so the round trip
 * says little about what a player saw. The packets that the client had applied say it exactly: they
 * give the segments that it held, and the render tick picks one as the client's trail does. */
#include "server/replication/replicator.h"

#include "server/world/history.h"

static bool carries(const SlotIndex *slots, size_t count, SlotIndex wanted) {
    for (size_t i = 0; i < count; i++)
        if (slots[i] == wanted) return true;
    return false;
}

static bool was_applied(const SentPacket *packet, const Sight *sight) {
    int age = sequence_distance(sight->applied.newest, packet->sequence);
    return age > ACK_EARLIER_BITS ? packet->arrived : applied_has(sight->applied, packet->sequence);
}

bool replicator_rewind(const Replicator *replicator, const Entity *entity, const Sight *sight,
                       FreshetPoint *position) {
    const Slot *slot = slots_find(&replicator->slots, entity);
    if (!slot || !slot->ever_sent) return false;
    const Space *space = &entity->world->space;
    int32_t back_max = rewind_ticks_max(space);
    Stamp now = replicator->shared->universe->tick;
    Stamp earliest = now - MIN((Stamp)back_max, now);
    int32_t back = ticks_since((Tick)now, sight->render_tick);
    Tick render = (Tick)now - CLAMP(back, 0, back_max);
    double fraction = back > 0 && back <= back_max ? sight->render_256ths / 256.0 : 0;

    /* Once the client has the entity, what is older than the limit is taken to have arrived. */
    Stamp since = slots_tick_of(&replicator->slots, slot->since);
    bool held_before = slot->state == SLOT_LIVE && since < earliest;
    const Motion *shown = held_before ? history_at(entity->history, earliest) : NULL;
    const Flight *flight = &replicator->flight;
    const SlotIndex *slots = flight->slots.items;
    for (size_t i = 0; i < flight->packets.count; slots += flight->packets.items[i++].slot_count) {
        const SentPacket *packet = &flight->packets.items[i];
        if (packet->tick < since || !was_applied(packet, sight) ||
            !carries(slots, packet->slot_count, slots_index_of(&replicator->slots, slot)))
            continue;
        const Motion *held = history_at(entity->history, MAX(packet->tick, earliest));
        if (!shown || ticks_since(render, held->start) >= 0) shown = held;
    }
    if (shown) *position = motion_position_between(shown, render, fraction, space);
    return shown != NULL;
}
