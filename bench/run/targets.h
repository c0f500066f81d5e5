/* The figures that Freshet promises, each beside what a run measured. */
#pragma once

#include "bench/run/trial.h"

typedef struct Verdict {
    double measured, target;
    const char *unit;
    bool at_least; /* Otherwise the target is an upper limit. */
    bool met;      /* NaN meets neither. */
    char name[128];
} Verdict;

typedef ARRAY(Verdict) Verdicts;

/* Only for trials that the plan has. Ratios are judged in any run of the standard length, and fixed
 * figures only with the standard game and players as well. */
Verdicts judge(const Plan *plan);

bool has_command_target(const Trial *trial);

/* For the files that judge. The format is of the verdict's name. */
void verdicts_add(Verdicts *verdicts, Verdict verdict, const char *format, ...) PRINTF_LIKE(3);
#define AT_MOST(measured, target, unit, ...)                                                       \
    verdicts_add(verdicts, (Verdict){measured, target, unit, .at_least = false}, __VA_ARGS__)
void judge_action(Verdicts *verdicts, const Plan *plan);
void judge_families(Verdicts *verdicts, const Plan *plan);
