/* Every reason for which the gateway itself turns somebody away. */
#pragma once

#include "support/ip.h"

typedef enum Refusal {
    REFUSAL_NONE,
    REFUSAL_SOCKETS,
    REFUSAL_CONNECTION_RATE,
    REFUSAL_HANDSHAKES,
    REFUSAL_SLOW_REQUEST,
    REFUSAL_ORIGIN,
    REFUSAL_PLAINTEXT,
    REFUSAL_BROWSERS,
    REFUSAL_FULL,
    REFUSAL_FRAME_SIZE,
    REFUSAL_FRAME_RATE,
    REFUSAL_UNREAD,
    REFUSAL_COUNT
} Refusal;

typedef struct Refusals {
    uint64_t counts[REFUSAL_COUNT];
} Refusals;

/* For metrics, for the `close` message and for the player. */
typedef struct RefusalWords {
    const char *label, *code, *text;
} RefusalWords;

extern const RefusalWords REFUSALS[REFUSAL_COUNT];

/* Counts it and logs it. */
void refusals_note(Refusals *refusals, Refusal refusal, Ip ip);
