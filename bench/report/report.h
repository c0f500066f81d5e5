/* A folder with index.html, results.json, and a plot for each of the trials that have one. */
#pragma once

#include "bench/report/plots.h"
#include "bench/run/targets.h"
#include "support/failure.h"

/* Makes the folder and tries gnuplot, so that neither fails after minutes of measuring. */
bool report_prepare(const char *folder, Failure *failure);

bool report_write(const char *folder, const Plan *plan, const Verdicts *verdicts, Failure *failure);

/* One file of it. */
bool report_save(const char *folder, const char *name, Bytes contents, Failure *failure);
bool report_draw(const char *folder, const Plot *plot, Failure *failure);
