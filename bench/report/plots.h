/* The report's plots, as gnuplot scripts that carry their data and write SVG to stdout. */
#pragma once

#include "bench/run/trial.h"

typedef struct Plot {
    char file_name[32];
    const char *caption;
    Buffer script;
} Plot;

typedef ARRAY(Plot) Plots;

/* What every script starts with. */
extern const char PLOT_THEME[];

/* Those whose trials the plan has. */
Plots plots_of(const Plan *plan);
void plots_free(Plots *plots);
