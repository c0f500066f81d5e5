#pragma once

#include "bench/run/targets.h"

/* On stdout. */
void print_tables(const Plan *plan, const Verdicts *verdicts);
void print_json(const Plan *plan, const Verdicts *verdicts);

void write_json(Buffer *out, const Plan *plan, const Verdicts *verdicts);

/* On stderr, if it is a terminal. A share of 1 erases it. */
void show_progress(double share_done, const char *label);
