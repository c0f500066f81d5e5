#include "server/replication/expiring.h"

#include <math.h>

enum {
    TICKS_BITS_ASSUMED = 3 /* Events that go together are seldom more than two ticks apart. */
};

static size_t stored_bytes(size_t size_bits) {
    return (size_bits + 7) / 8;
}

SharedEvent *shared_event_create(const Schema *schema, const FreshetField *event,
                                 FreshetValue conformed, Stamp tick, Micros now) {
    uint8_t storage[RECORD_BYTES_MAX];
    PackedEvent packed = expiring_pack(schema, event, conformed, storage);
    SharedEvent *shared = allocate(1, sizeof *shared + stored_bytes(packed.size_bits));
    *shared = (SharedEvent){.holders = 1,
                            .tick = tick,
                            .expires_at = now + MILLIS(event->expires_ms),
                            .after_state = event->after_state,
                            .index = (uint16_t)(event - schema->game.events),
                            .size_bits = packed.size_bits};
    memcpy(shared->data, packed.data, stored_bytes(packed.size_bits));
    return shared;
}

void shared_event_release(SharedEvent *event) {
    if (event && !--event->holders) free(event);
}

/* Leaves a gap, which close_gaps removes. */
static void let_go(ExpiringQueue *queue, size_t index) {
    queue->size_bytes -= stored_bytes(queue->events.items[index]->size_bits);
    shared_event_release(queue->events.items[index]);
    queue->events.items[index] = NULL;
}

/* Adds their number to `total`, which all threads share. */
static void close_gaps(ExpiringQueue *queue, _Atomic uint64_t *total) {
    size_t kept = 0;
    for (size_t i = queue->first; i < queue->events.count; i++)
        if (queue->events.items[i]) queue->events.items[kept++] = queue->events.items[i];
    if (queue->first + kept < queue->events.count)
        *total += queue->events.count - queue->first - kept;
    queue->first = 0;
    queue->events.count = kept;
}

void expiring_add(ExpiringQueue *queue, SharedEvent *event) {
    event->holders++;
    ARRAY_PUSH(queue->events, event);
    queue->size_bytes += stored_bytes(event->size_bits);
    while (queue->events.count - queue->first > EXPIRING_EVENTS_MAX ||
           queue->size_bytes > EXPIRING_BYTES_MAX) {
        let_go(queue, queue->first++);
        queue->totals->dropped++;
    }
    if (queue->first >= EXPIRING_EVENTS_MAX) close_gaps(queue, &queue->totals->dropped);
}

void expiring_drop_late(ExpiringQueue *queue, Micros now) {
    for (size_t i = queue->first; i < queue->events.count; i++)
        if (now > queue->events.items[i]->expires_at) let_go(queue, i);
    close_gaps(queue, &queue->totals->dropped);
}

void expiring_drop_all(ExpiringQueue *queue) {
    expiring_drop_late(queue, NEVER);
    free(queue->events.items);
    *queue = (ExpiringQueue){.totals = queue->totals, .share_bytes = queue->share_bytes};
}

static bool is_ready(const SharedEvent *event, Stamp held_through) {
    return !event->after_state || event->tick <= held_through;
}

static bool has_any(const ExpiringQueue *queue, const Slots *slots, bool ready) {
    if (expiring_is_empty(queue)) return false;
    Stamp held_through = slots_held_through(slots);
    for (size_t i = queue->events.count; i-- > queue->first;)
        if (is_ready(queue->events.items[i], held_through) == ready) return true;
    return false;
}

bool expiring_waits_for_state(const ExpiringQueue *queue, const Slots *slots) {
    return has_any(queue, slots, false);
}

bool expiring_waits_for_budget(const ExpiringQueue *queue, const Slots *slots) {
    return has_any(queue, slots, true);
}

static size_t fixed_bytes(ExpiringRoom room) {
    return room.overhead_bytes + EXPIRING_ENVELOPE_BYTES;
}

static bool needs_share(const ExpiringQueue *queue, ExpiringRoom room) {
    return (double)room.unused_bytes <= fmax((double)fixed_bytes(room), queue->share_bytes);
}

/* Counts back from the newest while the budget lasts, and returns the index that it reaches. The
 * last may overdraw it, or an event that is larger than one turn's budget would never go. */
static size_t oldest_affordable(const ExpiringQueue *queue, ExpiringRoom room) {
    double budget_bytes = needs_share(queue, room) ? queue->share_bytes : (double)room.unused_bytes;
    size_t oldest = queue->events.count, cost_bits = 8 * fixed_bytes(room);
    for (size_t i = oldest; budget_bytes > 0 && i-- > queue->first;) {
        if (!is_ready(queue->events.items[i], room.held_through)) continue;
        oldest = i;
        cost_bits += TICKS_BITS_ASSUMED + queue->events.items[i]->size_bits;
        if ((double)cost_bits >= 8 * budget_bytes) break;
    }
    return oldest;
}

bool expiring_can_send(const ExpiringQueue *queue, ExpiringRoom room) {
    return room.packet_bytes && oldest_affordable(queue, room) < queue->events.count;
}

Bytes expiring_take(ExpiringQueue *queue, ExpiringRoom room, Stamp tick,
                    uint8_t storage[static PACKET_BYTES_MAX], uint64_t *sent_bits) {
    if (room.packet_bytes <= EXPIRING_ENVELOPE_BYTES) return (Bytes){0};
    ExpiringWriter writer = {.bits.capacity_bytes = room.packet_bytes - EXPIRING_ENVELOPE_BYTES,
                             .tick = (Tick)tick};
    writer.bits.data = storage;
    for (size_t i = oldest_affordable(queue, room); i < queue->events.count; i++) {
        const SharedEvent *event = queue->events.items[i];
        if (!is_ready(event, room.held_through)) continue;
        if (!expiring_write(&writer, (PackedEvent){event->data, event->size_bits},
                            (Tick)event->tick))
            break;
        sent_bits[event->index] += event->size_bits;
        let_go(queue, i);
    }
    close_gaps(queue, &queue->totals->sent);
    Bytes bytes = bits_finish(&writer.bits);
    if (bytes.size && needs_share(queue, room))
        queue->share_bytes -= (double)(fixed_bytes(room) + bytes.size);
    else if (bytes.size)
        queue->share_bytes = fmin(queue->share_bytes, 0); /* They have had more than their share. */
    return bytes;
}

/* A share that was not used is not saved up, or it would come out of state all at once. */
void expiring_earn_share(ExpiringQueue *queue, size_t budget_bytes) {
    if (budget_bytes)
        queue->share_bytes =
            fmin(queue->share_bytes, 0) + (double)budget_bytes / EXPIRING_SHARE_DIVISOR;
}
