/* Shares one link's rate between the reliable stream and the sync stream. The reliable one goes
 * first, with three quarters; each may use what the other leaves. Zero has nothing yet. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    /* A few records and their headers. However slow the link, state may save up for this. */
    SMALL_PACKET_BYTES = 128
};

/* In bytes on the wire. Negative is a debt, which is paid by waiting. */
typedef struct Budget {
    double reliable_bytes, sync_bytes;
    double wanted_bytes; /* By the reliable stream, when it last asked. */
    bool is_rested;      /* The reliable stream has saved all that it may. */
    bool has_backlog, is_paused;
    double rate; /* The last that was not a pause. */
    Micros filled_at;
} Budget;

/* A rate of 0 is a pause. Neither stream saves up more than it would get in `saving_time`. */
void budget_fill(Budget *budget, double rate, Micros saving_time, Micros now);

typedef enum TurnPhase {
    BETWEEN_TURNS,
    BEFORE_STATE,
    AFTER_STATE
} TurnPhase;

typedef struct ReliableDemand {
    size_t waiting_bytes;
    TurnPhase phase;
    bool state_waits; /* The link is full: state that is due has had to wait. */
    bool state_rests; /* Nothing has changed for long, so a large piece holds nothing up. */
    Micros since_state, since_reliable; /* The time since each stream last sent. */
} ReliableDemand;

/* How many bytes the reliable stream may send now. The caller takes what it sends off the budget.
 */
size_t budget_allow_reliable(Budget *budget, const ReliableDemand *demand);
