#include "native-client/session/held_input.h"

#include "protocol/bounds.h"
#include "protocol/values/value.h"

#define INTERVAL_MIN MILLIS(33)
#define REPEAT_INTERVAL MILLIS(50)
#define REFRESH_INTERVAL MILLIS(250)

bool held_input_is_confirmed(const HeldInput *input) {
    return input->confirmed_number == input->number;
}

void held_input_set(HeldInput *input, FreshetValue value, uint32_t commands_before, Micros now) {
    if (held_input_is_confirmed(input)) input->unconfirmed_since = now;
    if (!input->number) input->sent_at = LONG_AGO;
    value_assign(&input->value, value);
    input->number++;
    input->set_at = now;
    input->commands_before = commands_before;
}

bool held_input_on_echo(HeldInput *input, const Echo *echo, Micros now) {
    /* It may have been applied and have expired, with every echo between lost. */
    bool had_time = held_input_is_confirmed(input) || now - input->set_at >= INPUT_LIFETIME;
    if (!echo->input)
        return had_time && (!value_is_zero(input->value) || !held_input_is_confirmed(input));
    if (echo->input == input->confirmed_number) return false;
    input->confirmed_number = echo->input;
    input->unconfirmed_since = now;
    return false;
}

Micros held_input_due_at(const HeldInput *input) {
    if (held_input_is_confirmed(input))
        return value_is_zero(input->value) ? NEVER : input->sent_at + REFRESH_INTERVAL;
    /* The longer an answer takes, the likelier it is that we are filling the uplink ourselves. */
    Micros shortest = input->sent_number == input->number ? REPEAT_INTERVAL : INTERVAL_MIN;
    Micros waited = input->sent_at - input->unconfirmed_since;
    return input->sent_at + CLAMP(waited / 8, shortest, REFRESH_INTERVAL);
}

Bytes held_input_encode(HeldInput *input, Buffer *out, Micros now) {
    input->sent_number = input->number;
    input->sent_at = now;
    return MESSAGE(out, MESSAGE_INPUT, freshet_int(input->number),
                   freshet_int(input->commands_before), input->value);
}
