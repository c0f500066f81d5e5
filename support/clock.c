#include "support/clock.h"

#include "support/numbers.h"

#include <time.h>

Micros clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return SECONDS(now.tv_sec) + now.tv_nsec / 1000;
}

int clock_timeout_ms(Micros deadline, Micros now) {
    return (int)CLAMP((deadline - now + 999) / 1000, 0, INT32_MAX);
}
