/* The figures that Freshet promises, each beside what a run measured. */
#pragma once

#include "bench/run/trial.h"
#include "bench/run/verdicts.h"

/* Only for trials that the plan has. Ratios are judged in any run of the standard length, and fixed
 * figures only with the standard game and players as well. */
Verdicts judge(const Plan *plan);

bool has_command_target(const Trial *trial);
