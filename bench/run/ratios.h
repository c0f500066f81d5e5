/* Freshet's p99 update delay against that of others. Each ratio is NaN if neither side had a view,
 * and infinite if only Freshet had none. */
#pragma once

#include "bench/run/trial.h"

double p99_ms_of(const Measures *measures, const Setup *setup);

double times_limit(const Trial *trial, const Setup *setup);
double times_best(const Trial *trial, const Setup *setup); /* The better of Limit and Unpaced. */

/* Against Freshet without the trial's events. For battle that is steer, if the plan has it. */
double times_alone(const Trial *trial, const Plan *plan);
double alone_p99_ms(const Trial *trial, const Plan *plan);

typedef struct Ranked {
    const Trial *trial;
    double ratio;
} Ranked;

/* Of times_best over the random links. */
typedef struct Distribution {
    ARRAY(Ranked) links;       /* The best first. */
    ARRAY(const Trial *) dead; /* No sender could connect. */
    double median, p95, worst;
    const Trial *worst_trial;
} Distribution;

Distribution distribution_of(const Plan *plan);
void distribution_free(Distribution *distribution);

enum {
    AGREEMENT_PERCENT = 20
};

typedef struct Comparison {
    double real, simulated;
    double difference_percent; /* Of the simulated figure. */
    bool agrees;
} Comparison;

typedef struct Agreement {
    Comparison p99_ms;
    Comparison kbit_per_s; /* Delivered, since only a simulated link counts what it loses. */
} Agreement;

/* How far a trial in real time is from its `simulated` measures. */
Agreement agreement_of(const Trial *trial, Window window);
