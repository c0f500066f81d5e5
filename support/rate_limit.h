/* A token bucket. It starts full. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>

typedef struct RateLimit {
    Micros interval; /* Between tokens. */
    Micros depth;    /* The time to fill from empty. */
    Micros empty_at; /* The bucket holds the tokens that have come since. */
} RateLimit;

RateLimit rate_limit(uint32_t per_second, uint32_t burst);
RateLimit rate_limit_per_minute(uint32_t count); /* All of which may come at once. */
bool rate_limit_take(RateLimit *limit, Micros now);
