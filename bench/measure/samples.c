#include "bench/measure/samples.h"

#include <math.h>

void samples_add(Samples *samples, double at_seconds, double value) {
    ARRAY_PUSH(*samples, (Sample){(float)at_seconds, (float)value});
}

static int compare_floats(const void *left, const void *right) {
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* By nearest rank, so it is always a value that was measured. */
static double percentile(const float *sorted, size_t count, size_t percent) {
    return sorted[(count * percent + 99) / 100 - 1];
}

Summary samples_summary(const Samples *samples, Window window) {
    float *values = allocate(samples->count, sizeof *values);
    size_t count = 0;
    double sum = 0;
    for (size_t i = 0; i < samples->count; i++) {
        Sample sample = samples->items[i];
        if (sample.at_seconds < window.from_seconds || sample.at_seconds >= window.to_seconds)
            continue;
        values[count++] = sample.value;
        sum += sample.value;
    }
    qsort(values, count, sizeof *values, compare_floats);
    Summary summary = {0, NAN, NAN, NAN, NAN};
    if (count)
        summary = (Summary){count, sum / (double)count, percentile(values, count, 50),
                            percentile(values, count, 99), values[count - 1]};
    free(values);
    return summary;
}
