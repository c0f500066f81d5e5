#include "bench/measure/samples.h"

#include <math.h>
#include <stddef.h>

void samples_add(Samples *samples, double at_seconds, double value) {
    ARRAY_PUSH(*samples, (Sample){(float)at_seconds, (float)value});
}

size_t percentile_index(size_t count, size_t percent) {
    return (count * percent + 99) / 100 - 1;
}

/* Hoare's selection, since sorting every row's samples would take longer than measuring some. */
static double percentile(float *values, size_t count, size_t percent) {
    ptrdiff_t wanted = (ptrdiff_t)percentile_index(count, percent);
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        float pivot = values[wanted];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot) i++;
            while (values[j] > pivot) j--;
            if (i > j) break;
            float swapped = values[i];
            values[i++] = values[j];
            values[j--] = swapped;
        }
        if (j < wanted) low = i;
        if (i > wanted) high = j;
    }
    return values[wanted];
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
    Summary summary = {0, NAN, NAN, NAN, NAN};
    if (count) {
        summary = (Summary){count, .mean = sum / (double)count};
        summary.p50 = percentile(values, count, 50);
        summary.p99 = percentile(values, count, 99);
        summary.max = percentile(values, count, 100);
    }
    free(values);
    return summary;
}
