#include "support/clock.h"

#include "support/numbers.h"

#include <time.h>

static Micros read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return SECONDS(now.tv_sec) + now.tv_nsec / 1000;
}

Micros clock_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

Micros clock_wall(void) {
    return read_clock(CLOCK_REALTIME);
}

void clock_sleep_until(Micros deadline) {
    Micros left = deadline - clock_now();
    if (left > 0)
        nanosleep(&(struct timespec){left / SECONDS(1), (long)(left % SECONDS(1) * 1000)}, NULL);
}

int clock_timeout_ms(Micros deadline, Micros now) {
    return (int)CLAMP((deadline - now + 999) / 1000, 0, INT32_MAX);
}
