/* Prometheus's text format. Only the values of labels are escaped; the rest is our own text. */
#pragma once

#include "support/buffer.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum {
    HISTOGRAM_BOUNDS_MAX = 16
};

/* Set only the bounds, which are positive and rise: (Histogram){.bounds = {0.01, 0.1, 1}}. */
typedef struct Histogram {
    double bounds[HISTOGRAM_BOUNDS_MAX];
    uint64_t counts[HISTOGRAM_BOUNDS_MAX]; /* Of values up to each bound. */
    uint64_t count;
    double sum;
} Histogram;

void histogram_add(Histogram *histogram, double value);

void metrics_counter(Buffer *out, const char *name, const char *help, uint64_t value);
void metrics_gauge(Buffer *out, const char *name, const char *help, double value);
void metrics_histogram(Buffer *out, const char *name, const char *help, const Histogram *histogram);

/* A metric with a label is one heading, of type "counter" or "gauge", and then its samples. */
void metrics_heading(Buffer *out, const char *name, const char *type, const char *help);
void metrics_sample(Buffer *out, const char *name, const char *label, const char *label_value,
                    double value);

typedef struct MetricLabel {
    const char *name, *value;
} MetricLabel;

void metrics_sample_with(Buffer *out, const char *name, const MetricLabel *labels, size_t count,
                         double value);

/* What every program reports: its version, processor time, memory and dropped log lines. */
void metrics_process(Buffer *out);
