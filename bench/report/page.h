#pragma once

#include "bench/report/plots.h"
#include "bench/run/targets.h"

/* The report's index.html. */
void write_page(Buffer *html, const Plan *plan, const Verdicts *verdicts, const Plots *plots);
