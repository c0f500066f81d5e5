#include "support/rate_limit.h"

#include "support/numbers.h"

RateLimit rate_limit(uint32_t per_second, uint32_t burst) {
    Micros interval = SECONDS(1) / per_second;
    return (RateLimit){.interval = interval, .depth = interval * burst, .empty_at = LONG_AGO};
}

RateLimit rate_limit_per_minute(uint32_t count) {
    return (RateLimit){.interval = SECONDS(60) / count, .depth = SECONDS(60), .empty_at = LONG_AGO};
}

bool rate_limit_take(RateLimit *limit, Micros now) {
    Micros empty_at = MAX(limit->empty_at, now - limit->depth) + limit->interval;
    if (empty_at > now) return false;
    limit->empty_at = empty_at;
    return true;
}
