#pragma once

#include "bench/run/targets.h"

void write_tables(Buffer *out, const Plan *plan, const Verdicts *verdicts);
void write_json(Buffer *out, const Plan *plan, const Verdicts *verdicts);

/* A report is a folder with index.html, results.json, and a plot for each of the trials that have
 * one. This makes it and tries Node.js and gnuplot, so that none fails after minutes of measuring.
 */
bool report_prepare(const char *folder, Failure *failure);
bool report_write(const char *folder, const Plan *plan, const Verdicts *verdicts, Failure *failure);
