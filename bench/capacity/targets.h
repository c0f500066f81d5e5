/* What Freshet promises about its cost, each beside what a run measured. */
#pragma once

#include "bench/capacity/plan.h"

typedef enum Outcome {
    OUTCOME_MET,
    OUTCOME_MISSED,
    OUTCOME_THROTTLED, /* Missed too: the figure is in bounds, but the server sent less. */
    OUTCOME_INVALID,   /* A row behind it is. */
    OUTCOME_UNMEASURED /* The run lacks the row that it compares with, or that row failed. */
} Outcome;

typedef struct CostVerdict {
    const char *name, *unit;
    double measured, at_most;
    Outcome outcome;
} CostVerdict;

typedef ARRAY(CostVerdict) CostVerdicts;

/* Only those about rows that the plan has. */
CostVerdicts capacity_judge(const CapacityPlan *plan);
const char *outcome_name(Outcome outcome);
