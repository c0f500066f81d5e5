/* The figures that Freshet promises, each beside what a run measured. */
#pragma once

#include "bench/run/trial.h"

enum {
    VERDICT_NAME_BYTES = 96
};

typedef struct Verdict {
    char name[VERDICT_NAME_BYTES];
    const char *unit;
    double measured, target;
    bool at_least; /* Otherwise the target is an upper limit. */
    bool met;
} Verdict;

typedef ARRAY(Verdict) Verdicts;

/* Only for trials that the plan has. Unless it ran the standard game, players and time, only the
 * agreement between real and virtual time is judged. */
Verdicts judge(const Plan *plan);

bool has_command_target(const Trial *trial);
