/* How far a trial in real time is from the same trial in virtual time. */
#pragma once

#include "bench/run/trial.h"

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

/* For a trial whose `simulated` measures were taken. */
Agreement agreement_of(const Trial *trial, Window window);
