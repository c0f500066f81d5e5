#include "server/replication/budget.h"

#include "protocol/bounds.h"
#include "support/numbers.h"

#include <math.h>

#define COMPANY_WAIT_MAX MILLIS(400)

static const double RELIABLE_SHARE = 0.75;

/* A smaller piece would be mostly header. This much can be saved, however slow the link. */
static const double PIECE_BYTES_MIN = 256;

/* If a backlog of events has filled the link, state keeps its quarter while they wait. */
static void fill_in_pause(Budget *budget, Micros saving_time, Micros now) {
    double rate = budget->has_backlog ? (1 - RELIABLE_SHARE) * budget->rate : 0;
    budget->sync_bytes = fmin(budget->sync_bytes + rate * to_seconds(now - budget->filled_at),
                              rate * to_seconds(saving_time));
    if (!budget->has_backlog) budget->sync_bytes = 0;
    budget->filled_at = now;
}

void budget_fill(Budget *budget, double rate, Micros saving_time, Micros now) {
    budget->is_paused = rate == 0;
    if (budget->is_paused) {
        fill_in_pause(budget, saving_time, now);
        return;
    }
    double earned = rate * to_seconds(now - budget->filled_at);
    double saved_max = rate * to_seconds(saving_time);
    /* What waits for company must not lose its share meanwhile. */
    double held_max = fmin(budget->wanted_bytes, rate * to_seconds(COMPANY_WAIT_MAX));
    double room = fmax(fmax(saved_max, held_max), PIECE_BYTES_MIN) - budget->reliable_bytes;
    double for_reliable = fmin(RELIABLE_SHARE * earned, fmax(room, 0));
    budget->reliable_bytes += for_reliable;
    budget->is_rested = for_reliable >= room;
    budget->sync_bytes =
        fmin(budget->sync_bytes + earned - for_reliable, fmax(saved_max, SMALL_PACKET_BYTES));
    budget->filled_at = now;
    budget->rate = rate;
}

size_t budget_allow_reliable(Budget *budget, const ReliableDemand *demand) {
    /* On a full link, a datagram and a seal for each of many events would take much of state's
     * share. */
    bool state_has_left = demand->phase == AFTER_STATE && demand->since_state <= 0;
    bool is_frequent = MAX(demand->since_state, demand->since_reliable) < COMPANY_WAIT_MAX;
    bool waits = demand->state_waits && is_frequent && !state_has_left;
    budget->wanted_bytes = waits ? 2 * (double)demand->waiting_bytes : 0;
    if (waits) return 0;

    double waiting_bytes = (double)demand->waiting_bytes;
    budget->has_backlog = waiting_bytes > fmax(budget->reliable_bytes, PACKET_BYTES_MAX);
    if (waiting_bytes <= budget->reliable_bytes ||
        (budget->is_rested && !budget->is_paused && waiting_bytes <= PACKET_BYTES_MAX))
        return demand->waiting_bytes + DATAGRAM_BYTES_MAX;

    /* A backlog fills the time between one turn's state and the next, so state waits behind none.
     */
    if (demand->phase == BEFORE_STATE || budget->is_paused) return 0;
    if (demand->phase == BETWEEN_TURNS)
        return (size_t)fmax(budget->reliable_bytes, 0) / DATAGRAM_BYTES_MAX * DATAGRAM_BYTES_MAX;
    budget->reliable_bytes += fmax(budget->sync_bytes, 0);
    budget->sync_bytes = fmin(budget->sync_bytes, 0);
    double piece_bytes = demand->state_rests ? DATAGRAM_BYTES_MAX : PIECE_BYTES_MIN;
    return budget->reliable_bytes >= piece_bytes ? (size_t)budget->reliable_bytes : 0;
}
