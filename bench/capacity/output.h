#pragma once

#include "bench/capacity/targets.h"
#include "bench/report/plots.h"

/* On stdout. */
void capacity_print_tables(const CapacityPlan *plan, const CostVerdicts *verdicts);

void capacity_write_json(Buffer *out, const CapacityPlan *plan, const CostVerdicts *verdicts);

/* CPU and memory against players. False if the plan has no valid row of that workload. */
bool capacity_plot(Plot *plot, const CapacityPlan *plan, const char *scene);
