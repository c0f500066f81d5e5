/* What summit's measured players found, all together. A figure that none could measure is NaN. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ActionMeasures {
    bool taken;
    double move_record_bytes, down_kbit_per_s, up_kbit_per_s, interpolation_ms,
        lead_ms; /* Means. */
    uint32_t presses, presses_lost, presses_doubled;
    uint32_t shots, hits;
    uint64_t ticks, mispredicted_ticks;
    uint64_t frames, stale_frames; /* In which any rival is drawn past a change not yet received. */
    double platforms_climbed;      /* To the mean player's last checkpoint. */
} ActionMeasures;

static inline double mean_of(double sum, uint64_t count) {
    return count ? sum / (double)count : NAN;
}

static inline double percent_of(uint64_t part, uint64_t whole) {
    return mean_of(100 * (double)part, whole);
}
