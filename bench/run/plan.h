#pragma once

#include "bench/link/arguments.h"
#include "bench/run/trial.h"

/* Everything, when no workload and no link is given. Otherwise only those rows of the matrix. */
void plan_trials(Plan *plan, const char *workload, const LinkArguments *link);
