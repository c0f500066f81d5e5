/* Measurements, each with the time into the run at which it belongs. Zero is empty. */
#pragma once

#include "support/memory.h"

typedef struct Sample {
    float at_seconds, value;
} Sample;

typedef ARRAY(Sample) Samples;

/* From, and up to but not including. */
typedef struct Window {
    double from_seconds, to_seconds;
} Window;

/* The figures are NaN when `count` is 0. */
typedef struct Summary {
    size_t count;
    double mean, p50, p99, max;
} Summary;

void samples_add(Samples *samples, double at_seconds, double value);
Summary samples_summary(const Samples *samples, Window window);

#define p99_in(...) (samples_summary(__VA_ARGS__).p99)

/* In a sorted list. It is by nearest rank, so a percentile is a value that was measured. */
size_t percentile_index(size_t count, size_t percent);
