#include "bench/bots/workload.h"

#include "support/program/flags.h"

#include <math.h>
#include <string.h>

const Workload WORKLOADS[] = {
    {"crowd", 100, 1024, 2400, .interval = SECONDS(2), .square_units = 1024},
    {"steer", 100, 1024, 2400, .regular = true, .interval = MILLIS(100), .square_units = 1024},
    {"world", 400, 8192, 600, .interval = SECONDS(2), .roam_units = 512},
    {"battle", 100, 1024, 2400, .regular = true, .interval = MILLIS(100), .square_units = 1024,
     .has_events = true},
    {"climb", 32, 64, 128, .climbs = true, .interval = SECONDS(1)},
    {0},
};

const Workload *workload_named(const char *name) {
    for (const Workload *workload = WORKLOADS; workload->name; workload++)
        if (!strcmp(workload->name, name)) return workload;
    usage_error("unknown workload '%s'; the known ones are " WORKLOAD_NAMES, name);
}

static double pick_around(Random *random, double center, double reach, double low, double side) {
    return floor(
        random_between(random, fmax(center - reach, low), fmin(center + reach, low + side)));
}

FreshetPoint workload_destination(const Workload *workload, Random *random, FreshetPoint home,
                                  FreshetPoint world_origin, FreshetPoint world_size) {
    FreshetPoint center = workload->roam_units > 0 ? home : world_origin;
    double reach = workload->roam_units > 0 ? workload->roam_units : workload->square_units;
    double x = pick_around(random, center.x, reach, world_origin.x, world_size.x);
    return (FreshetPoint){x, pick_around(random, center.y, reach, world_origin.y, world_size.y)};
}

Micros workload_next_move(const Workload *workload, Random *random, Micros due_at, Micros now) {
    Micros mean = workload->interval;
    Micros interval = workload->regular ? mean : (Micros)random_exponential(random, (double)mean);
    return MAX(due_at, now - mean) + interval;
}
