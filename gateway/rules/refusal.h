/* Every reason for which the gateway itself turns somebody away. */
#pragma once

#include "support/ip.h"

typedef enum Refusal {
    REFUSAL_NONE,
    REFUSAL_SOCKETS,
    REFUSAL_CONNECTION_RATE,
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

const char *refusal_label(Refusal refusal); /* For metrics. */
const char *refusal_text(Refusal refusal);  /* For the player. */
const char *refusal_code(Refusal refusal);  /* For the `close` message. */

/* Counts it and logs it. */
void refusals_note(Refusals *refusals, Refusal refusal, Ip ip);
