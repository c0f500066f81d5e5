#include "support/program/metrics.h"

#include "support/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void histogram_add(Histogram *histogram, double value) {
    for (size_t i = 0; i < HISTOGRAM_BOUNDS_MAX; i++)
        histogram->counts[i] += value <= histogram->bounds[i];
    histogram->count++;
    histogram->sum += value;
}

void metrics_heading(Buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_label(Buffer *out, MetricLabel label) {
    buffer_printf(out, "%s=\"", label.name);
    for (const char *at = label.value; *at; at++) {
        if (strchr("\\\"\n", *at)) buffer_append_text(out, "\\");
        buffer_append(out, *at == '\n' ? "n" : at, 1);
    }
    buffer_append_text(out, "\"");
}

void metrics_sample_with(Buffer *out, const char *name, const MetricLabel *labels, size_t count,
                         double value) {
    buffer_append_text(out, name);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i ? "," : "{");
        write_label(out, labels[i]);
    }
    buffer_printf(out, "} %.15g\n", value);
}

void metrics_sample(Buffer *out, const char *name, const char *label, const char *label_value,
                    double value) {
    metrics_sample_with(out, name, &(MetricLabel){label, label_value}, 1, value);
}

void metrics_counter(Buffer *out, const char *name, const char *help, uint64_t value) {
    metrics_heading(out, name, "counter", help);
    buffer_printf(out, "%s %" PRIu64 "\n", name, value);
}

void metrics_gauge(Buffer *out, const char *name, const char *help, double value) {
    metrics_heading(out, name, "gauge", help);
    buffer_printf(out, "%s %.15g\n", name, value);
}

void metrics_histogram(Buffer *out, const char *name, const char *help,
                       const Histogram *histogram) {
    metrics_heading(out, name, "histogram", help);
    for (size_t i = 0; i < HISTOGRAM_BOUNDS_MAX && histogram->bounds[i] > 0; i++)
        buffer_printf(out, "%s_bucket{le=\"%.15g\"} %" PRIu64 "\n", name, histogram->bounds[i],
                      histogram->counts[i]);
    buffer_printf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, histogram->count);
    buffer_printf(out, "%s_sum %.15g\n", name, histogram->sum);
    buffer_printf(out, "%s_count %" PRIu64 "\n", name, histogram->count);
}

/* Only Linux has this file. Its second number is the resident pages. */
static void write_resident_memory(Buffer *out) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file) return;
    if (fgets(line, sizeof line, file))
        metrics_gauge(out, "process_resident_memory_bytes", "Memory in use.",
                      strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE));
    fclose(file);
}

void metrics_process(Buffer *out) {
    metrics_heading(out, "freshet_build_info", "gauge", "Always 1; the label has the version.");
    metrics_sample(out, "freshet_build_info", "version", FRESHET_VERSION, 1);
    metrics_heading(out, "process_cpu_seconds_total", "counter", "User and system processor time.");
    buffer_printf(out, "process_cpu_seconds_total %.6f\n", (double)clock() / CLOCKS_PER_SEC);
    write_resident_memory(out);
    metrics_counter(out, "freshet_log_lines_dropped_total", "Lines over the log's rate limit.",
                    log_dropped_count());
}
