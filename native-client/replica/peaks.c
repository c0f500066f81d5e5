#include "native-client/replica/peaks.h"

#include "support/numbers.h"

#define PERIOD MILLIS(500)

void peaks_add(Peaks *peaks, Micros sample, Micros now) {
    if (!peaks->count || now - peaks->period_start >= PERIOD) {
        peaks->highest[peaks->count++ % PEAK_PERIODS] = 0;
        peaks->period_start = now;
    }
    Micros *highest = &peaks->highest[(peaks->count - 1) % PEAK_PERIODS];
    *highest = MAX(*highest, sample);
}

Micros peaks_level(const Peaks *peaks) {
    Micros first = 0, second = 0;
    for (size_t i = 0; i < PEAK_PERIODS; i++) {
        second = MAX(second, MIN(first, peaks->highest[i]));
        first = MAX(first, peaks->highest[i]);
    }
    return second;
}
