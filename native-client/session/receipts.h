/* Which sync packets have been applied, and when to tell the server. Zero has applied none. */
#pragma once

#include "protocol/sync/ack.h"

typedef struct Receipts {
    bool any;
    Applied applied;
    Micros newest_at, newest_blind;
    unsigned unreported_packets;
    uint32_t reported_events;
    Micros reported_at;
} Receipts;

bool receipts_is_newer(const Receipts *receipts, Sequence sequence);
void receipts_add(Receipts *receipts, Sequence sequence, Micros now, Micros blind);

/* NEVER when there is nothing to report. */
Micros receipts_due_at(const Receipts *receipts, uint32_t events);
Ack receipts_report(Receipts *receipts, uint32_t events, Micros now);
