/* Which sync packets have been applied, and when to tell the server. Zero has applied none. */
#pragma once

#include "protocol/sync/ack.h"

typedef struct Receipts {
    bool any;
    Applied applied;
    Micros first_at, newest_at, newest_blind;
    unsigned unreported_packets;
    uint32_t reported_events;
    Micros reported_at;
    Micros lowest_rtt, extra_interval, allowed_interval;
} Receipts;

bool receipts_is_newer(const Receipts *receipts, Sequence sequence);
void receipts_add(Receipts *receipts, Sequence sequence, Micros now, Micros blind);

/* The status note's. A server asks for fewer acks while it has little to learn from them. */
void receipts_allow_interval(Receipts *receipts, uint32_t interval_ms);

/* Acks alone can fill a very slow uplink. When the round trip swells, they thin out. */
void receipts_on_rtt(Receipts *receipts, Micros rtt);

/* NEVER when there is nothing to report. */
Micros receipts_due_at(const Receipts *receipts, uint32_t events);
Ack receipts_report(Receipts *receipts, uint32_t events, Micros now);
