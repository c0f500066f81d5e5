/* Getting the newest value of one thing across a link that loses packets. Nothing is queued: a
 * packet carries whatever the value is when it leaves, so the ticks below tell the whole story. */
#pragma once

#include "server/world/entity.h"

typedef struct Delivery {
    Stamp changed;    /* When the value last changed. */
    Stamp acked;      /* The newest packet that carried it and did arrive. */
    Stamp sent : 56;  /* The newest packet that carried it and may still arrive. */
    Stamp copies : 8; /* Packets that have carried the newest value. */
} Delivery;

/* Sent is not delivered: only an acknowledgement settles it. */
static inline bool delivery_is_settled(const Delivery *delivery) {
    return delivery->acked >= delivery->changed;
}

static inline bool delivery_is_due(const Delivery *delivery) {
    return delivery->sent < delivery->changed && !delivery_is_settled(delivery);
}

static inline bool delivery_wants_repeat(const Delivery *delivery, unsigned copies_wanted) {
    return !delivery_is_settled(delivery) && !delivery_is_due(delivery) &&
           delivery->copies < copies_wanted;
}

static inline void delivery_on_sent(Delivery *delivery, Stamp packet_tick) {
    if (delivery->sent < delivery->changed) delivery->copies = 0;
    if (delivery->copies < UINT8_MAX) delivery->copies++;
    delivery->sent = packet_tick & (UINT64_MAX >> 8);
}

/* Outcomes come in the order of sending, so a loss matters only if no later copy is on its way. */
static inline void delivery_on_outcome(Delivery *delivery, Stamp packet_tick, bool arrived) {
    if (arrived)
        delivery->acked = packet_tick;
    else if (delivery->sent == packet_tick)
        delivery->sent = 0;
}
