/* Targets that hold for a whole family of rows. The worst row decides, and the verdict names it. */
#pragma once

#include "bench/run/trial.h"
#include "bench/run/verdicts.h"

void judge_families(Verdicts *verdicts, const Plan *plan);
