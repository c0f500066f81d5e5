/* A figure that Freshet promises, beside what a run measured. */
#pragma once

#include "support/memory.h"

#include <stdbool.h>

enum {
    VERDICT_NAME_BYTES = 128
};

typedef struct Verdict {
    char name[VERDICT_NAME_BYTES];
    const char *unit;
    double measured, target;
    bool at_least; /* Otherwise the target is an upper limit. */
    bool met;
} Verdict;

typedef ARRAY(Verdict) Verdicts;

/* NaN meets neither. */
void judge_at_most(Verdicts *verdicts, const char *name, const char *unit, double measured,
                   double target);
void judge_at_least(Verdicts *verdicts, const char *name, const char *unit, double measured,
                    double target);
