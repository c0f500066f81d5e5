/* What the player holds down, and when to send it again. Zero holds nothing. */
#pragma once

#include "protocol/sync/packet.h"

typedef struct HeldInput {
    FreshetValue value;
    uint32_t number;
    uint32_t commands_before;
    uint32_t sent_number, confirmed_number;
    Micros set_at, sent_at, unconfirmed_since;
} HeldInput;

/* Holds `value` under a new number, even if it is the same. */
void held_input_set(HeldInput *input, FreshetValue value, uint32_t commands_before, Micros now);

/* Returns true if the server has let go of an input that the player still holds. */
bool held_input_on_echo(HeldInput *input, const Echo *echo, Micros now);

bool held_input_is_confirmed(const HeldInput *input);

/* NEVER when the server knows that nothing is held. */
Micros held_input_due_at(const HeldInput *input);
Bytes held_input_encode(HeldInput *input, Buffer *out, Micros now);
