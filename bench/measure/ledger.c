#include "bench/measure/ledger.h"

#include <math.h>

void ledger_on_change(Ledger *ledger, uint64_t entity, Tick tick) {
    ARRAY_PUSH(ledger->changes, (LedgerEntry){entity, tick, 0});
}

void ledger_on_hold(Ledger *ledger, uint64_t entity, Tick tick, Micros now) {
    ARRAY_PUSH(ledger->holds, (LedgerEntry){entity, tick, now});
}

static int compare_states(const LedgerEntry *a, const LedgerEntry *b) {
    return a->entity != b->entity ? COMPARE(a->entity, b->entity) : ticks_since(a->tick, b->tick);
}

static int compare_entries(const void *left, const void *right) {
    const LedgerEntry *a = left, *b = right;
    int order = compare_states(a, b);
    return order ? order : COMPARE(a->held_at, b->held_at);
}

static void sort(Ledger *ledger) {
    SORT(ledger->changes, compare_entries);
    SORT(ledger->holds, compare_entries);
}

void ledger_delays(Ledger *ledger, const Timeline *timeline, Samples *delays_ms) {
    sort(ledger);
    const LedgerEntry *hold = ledger->holds.items, *end = hold + ledger->holds.count;
    for (size_t i = 0; i < ledger->changes.count; i++) {
        const LedgerEntry *change = &ledger->changes.items[i];
        while (hold < end && compare_states(hold, change) < 0) hold++;
        Micros held_at =
            hold < end && hold->entity == change->entity ? hold->held_at : timeline->end;
        timeline_add_delay(timeline, delays_ms, timeline_time_of(timeline, change->tick), held_at);
    }
}

double ledger_fairness(Ledger *ledger, const Timeline *timeline, Micros from) {
    sort(ledger);
    double entities = 0, sum = 0, sum_of_squares = 0;
    const LedgerEntry *hold = ledger->holds.items, *end = hold + ledger->holds.count;
    uint64_t counted = 0;
    for (size_t i = 0; i < ledger->changes.count; i++) {
        const LedgerEntry *change = &ledger->changes.items[i];
        if (change->entity == counted || timeline_time_of(timeline, change->tick) < from) continue;
        counted = change->entity;
        double received = 0;
        for (; hold < end && hold->entity <= counted; hold++)
            received += hold->entity == counted && hold->held_at >= from;
        entities++;
        sum += received;
        sum_of_squares += received * received;
    }
    return sum > 0 ? sum * sum / (entities * sum_of_squares) : NAN;
}

void ledger_free(Ledger *ledger) {
    free(ledger->changes.items);
    free(ledger->holds.items);
}
