/* How high a measure has lately been: the second highest among its last 24 half seconds. So one
 * stall counts for nothing, and what happens twice is allowed for. Zero has seen nothing. */
#pragma once

#include "support/clock.h"

#include <stddef.h>

enum {
    PEAK_PERIODS = 24
};

typedef struct Peaks {
    Micros highest[PEAK_PERIODS];
    size_t count; /* Of periods that had a sample. */
    Micros period_start;
} Peaks;

void peaks_add(Peaks *peaks, Micros sample, Micros now);
Micros peaks_level(const Peaks *peaks);
