/* A folder with index.html, results.json, and a plot for each of the trials that have one.
 * bench/scripts/report writes it. */
#pragma once

#include "bench/run/targets.h"
#include "support/failure.h"

/* Makes the folder and tries Node.js and gnuplot, so that none fails after minutes of measuring. */
bool report_prepare(const char *folder, Failure *failure);

bool report_write(const char *folder, const Plan *plan, const Verdicts *verdicts, Failure *failure);
