/* The same game on Colyseus: the programs of bench/colyseus/, under Node.js. */
#pragma once

#include "bench/capacity/plan.h"

/* Starts its server once, so that what is missing shows before minutes of measuring. */
bool colyseus_check(const char *folder, Failure *failure);

/* Measures a docs or tuned row. After a failure, `row->flaw` says why. */
bool row_run_colyseus(Row *row, const CapacityPlan *plan);
