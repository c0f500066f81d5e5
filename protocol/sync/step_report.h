/* What a game with input_per_tick adds to the echo, as of the packet's tick: how the player's input
 * is arriving, and the exact state from which prediction starts.
 *
 *     v(1) waiting | u(1), [s(2) early] | u(1), [kind, position, velocity, fields]
 */
#pragma once

#include "protocol/schema.h"

typedef struct ExactState {
    const FreshetKind *kind; /* NULL if the player has no avatar. */
    FreshetPoint position, velocity;
    FreshetValue *fields; /* One for each of the kind's, of which only the predicted count. */
} ExactState;

typedef struct StepReport {
    uint32_t waiting_inputs; /* Received, and not applied yet. */
    bool has_early;
    int32_t early_ticks; /* Of the least early change since the last report. Negative is late. */
    ExactState avatar;
} StepReport;

/* To 65,536ths of a unit. Both ends do this after each step, so they stay equal to the bit, even if
 * their sines differ in the last place. */
FreshetPoint exact_round(FreshetPoint point);

/* `storage` has RECORD_BYTES_MAX bytes. */
Bytes step_report_encode(const Schema *schema, const StepReport *report, uint8_t *storage);
bool step_report_decode(const Schema *schema, Bytes bytes, Arena *arena, StepReport *report);
