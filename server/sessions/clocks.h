/* The host's time, for the parts that need it. The simulation is not among them. */
#pragma once

#include "support/clock.h"

typedef struct Clocks {
    Micros now;           /* As of the start of the present update. */
    Micros (*read)(void); /* The clock that `now` is from. Without it, a tick takes no time. */
} Clocks;

static inline Micros clocks_read(const Clocks *clocks) {
    return clocks->read ? clocks->read() : clocks->now;
}
