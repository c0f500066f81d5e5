#pragma once

#include "bench/capacity/plan.h"

/* Measures a native or gateway row. After a failure, `row->flaw` says why. */
bool row_run_freshet(Row *row, const CapacityPlan *plan);
