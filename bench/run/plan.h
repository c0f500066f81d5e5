#pragma once

#include "bench/link/arguments.h"
#include "bench/run/trial.h"

#define PART_NAMES "matrix, loss-sweep, rate-sweep, arena, weak-link, event-load, random-link"

/* Zero is everything. */
typedef struct Selection {
    const char *workload;
    const char *only; /* The name of a kind of trial. */
    int64_t random_links;
    double event_percent; /* Of each link's rate. */
    int64_t event_bytes;
    bool lean;
} Selection;

/* Adds the trials that were asked for. With no workload, link or load, that is the whole benchmark.
 * A mistake is a usage error. */
void plan_trials(Plan *plan, const Selection *selection, const LinkArguments *link);
