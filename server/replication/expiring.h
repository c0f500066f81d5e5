/* One connection's events that expire. They ride on sync packets, once at most: in what state
 * leaves of the budget, or else in a share of their own. When not all fit, the newest go. */
#pragma once

#include "protocol/sync/expiring.h"
#include "server/replication/slots.h"
#include "support/memory.h"

#include <stdatomic.h>

enum {
    EXPIRING_EVENTS_MAX = 4096, /* Past either bound, the oldest that waits is dropped. */
    EXPIRING_BYTES_MAX = 1024 * 1024,
    EXPIRING_SHARE_DIVISOR = 8,
};

/* It is stored once, however many queues hold it. */
typedef struct SharedEvent {
    atomic_size_t holders;
    Stamp tick;
    Micros expires_at;
    bool after_state;
    uint16_t index; /* Among the schema's events. */
    size_t size_bits;
    uint8_t data[];
} SharedEvent;

/* The caller is its first holder. */
SharedEvent *shared_event_create(const Schema *schema, const FreshetField *event,
                                 FreshetValue conformed, Stamp tick, Micros now);
void shared_event_release(SharedEvent *event);

/* An event counts once for each of its receivers. */
typedef struct ExpiringTotals {
    _Atomic uint64_t sent, dropped;
} ExpiringTotals;

/* Set `totals`, and zero the rest. */
typedef struct ExpiringQueue {
    ExpiringTotals *totals;
    ARRAY(SharedEvent *) events; /* Oldest first, from `first` on. */
    size_t first, size_bytes;
    double share_bytes; /* Negative is a debt. */
} ExpiringQueue;

/* What one packet has for events. Zero has no room. */
typedef struct ExpiringRoom {
    Stamp held_through;    /* The client has the state up to this tick. */
    size_t unused_bytes;   /* Of the budget, after all state and its repeats. */
    size_t overhead_bytes; /* The packet's headers, if it goes for the events alone. */
    size_t packet_bytes;
} ExpiringRoom;

void expiring_add(ExpiringQueue *queue, SharedEvent *event);
void expiring_drop_late(ExpiringQueue *queue, Micros now);
void expiring_drop_all(ExpiringQueue *queue); /* This also frees its memory. */

static inline bool expiring_is_empty(const ExpiringQueue *queue) {
    return queue->first == queue->events.count;
}

/* Whether any waits for the state of its tick, and whether any waits for the budget alone. */
bool expiring_waits_for_state(const ExpiringQueue *queue, const Slots *slots);
bool expiring_waits_for_budget(const ExpiringQueue *queue, const Slots *slots);

bool expiring_can_send(const ExpiringQueue *queue, ExpiringRoom room);

/* Takes out the events for a packet of `tick`, and returns them as they go on the wire. It adds
 * their bits to `sent_bits`, by event. */
Bytes expiring_take(ExpiringQueue *queue, ExpiringRoom room, Stamp tick,
                    uint8_t storage[static PACKET_BYTES_MAX], uint64_t *sent_bits);

/* After each turn, with what the sync stream could spend in it. */
void expiring_earn_share(ExpiringQueue *queue, size_t budget_bytes);
