#include "bench/bots/workload.h"

#include "support/flags.h"

#include <string.h>

const Workload WORKLOADS[] = {
    {"crowd", 100, 1024, 2400, .interval = SECONDS(2), .square_units = 1024},
    {"steer", 100, 1024, 2400, .regular = true, .interval = MILLIS(100), .square_units = 1024},
    {"world", 400, 8192, 600, .interval = SECONDS(2), .roam_units = 512},
    {0},
};

const Workload *workload_named(const char *name) {
    for (const Workload *workload = WORKLOADS; workload->name; workload++)
        if (!strcmp(workload->name, name)) return workload;
    usage_error("unknown workload '%s'; the known ones are " WORKLOAD_NAMES, name);
}
