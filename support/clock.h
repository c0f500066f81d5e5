#pragma once

#include <stdint.h>

/* A duration, or a moment on a monotonic clock whose zero is arbitrary. */
typedef int64_t Micros;

/* Usable in constant expressions. */
#define MILLIS(count) ((Micros)(count)*1000)
#define SECONDS(count) ((Micros)(count)*1000000)

/* Moments before and after every real one, with room to add and subtract. */
#define LONG_AGO (INT64_MIN / 4)
#define NEVER (INT64_MAX / 4)

static inline double to_millis(Micros duration) {
    return (double)duration / 1e3;
}

static inline double to_seconds(Micros duration) {
    return (double)duration / 1e6;
}

static inline Micros from_seconds(double seconds) {
    return (Micros)(seconds * 1e6);
}

/* Only a program's outermost loop reads the clock. Everything else is given `now`. */
Micros clock_now(void);

/* Since 1970. It can jump, so it serves only for dates that come from or go to the outside. */
Micros clock_wall(void);

/* Finer than poll()'s milliseconds. A signal cuts it short. */
void clock_sleep_until(Micros deadline);

/* The timeout for poll(), rounded up so that it never wakes early. */
int clock_timeout_ms(Micros deadline, Micros now);
