/* What a player holds down travels as numbered changes. Each message repeats those that the server
 * has not received, so it stands alone, and the numbers keep a change from counting twice.
 *
 *     [input, first number, commands sent before the last, changes (bin), [first tick]]
 *
 *     a change:  u(1) always 1 | v(0) ticks since the one before, if there are ticks | its members
 *     a member:  u(1) differs | for a number, u(1) is near, then s(3) steps away or the value
 *
 * A client that has no encoder puts one plain value in place of the bits.
 */
#pragma once

#include "protocol/schema.h"
#include "protocol/ticks.h"

enum {
    INPUT_CHANGES_MAX = 64, /* In one message. */
    INPUT_SECONDS_MAX = 2   /* How long a change may wait at the server. */
};

typedef struct InputChange {
    uint32_t number, commands_before;
    Tick tick; /* At which the game should get it. */
    FreshetValue value;
} InputChange;

typedef struct InputMessage {
    bool has_ticks;
    const InputChange *changes; /* With consecutive numbers, and conformed values. */
    size_t count;
    FreshetValue plain; /* As it came, for the server to conform. The one change then has none. */
    bool is_plain;
} InputMessage;

/* Lowers `message->count` to what fits one packet. Each change is INPUT_BYTES_MAX at most. */
Bytes input_encode(const FreshetField *input, InputMessage *message, Buffer *out);
bool input_decode(const FreshetField *input, Items items, Arena *arena, InputMessage *message);

/* The most that a change to this value can take. */
size_t input_size_bytes(const FreshetField *input, FreshetValue value);

/* Whether some member leaves zero or returns to it. */
bool input_has_edge(FreshetValue before, FreshetValue after);

/* Whether going straight from `first` to `last` would hide a press or a release. Such a `middle`
 * gets a tick of its own, on the server and in prediction alike. */
bool input_has_blip(FreshetValue first, FreshetValue middle, FreshetValue last);
