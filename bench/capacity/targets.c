#include "bench/capacity/targets.h"

#include <math.h>

typedef struct RowKey {
    const char *scene;
    uint32_t players;
    System system;
} RowKey;

typedef struct CostTarget {
    const char *name, *unit;
    double at_most;
    double (*figure)(const Row *row);
    RowKey of, over; /* With `over`, the target is for the ratio of the two rows' figures. */
} CostTarget;

static double gateway_cpu(const Row *row) {
    return row->figures.gateway_cpu;
}

static double ticks_missed(const Row *row) {
    return row->figures.ticks_missed;
}

static double times_floor(const Row *row) {
    return row->figures.server_cpu / row->figures.floor_cpu;
}

static double cpu_per_client(const Row *row) {
    return row->figures.server_cpu / row->players;
}

static double kib_per_client(const Row *row) {
    return row->figures.server_mib * 1024 / row->players;
}

/* With the empty server's memory in it, a small row would hide any growth. */
static double added_mib_per_client(const Row *row) {
    return (row->figures.server_mib - row->figures.empty_server_mib) / row->players;
}

/* clang-format off */
#define NATIVE(scene, players) {scene, players, SYSTEM_NATIVE}
#define GATEWAY(scene, players) {scene, players, SYSTEM_GATEWAY}
#define TUNED(scene, players) {scene, players, SYSTEM_TUNED}

static const CostTarget TARGETS[] = {
    {"world 1000: CPU against tuned Colyseus", "x", 0.2,
     row_cpu, NATIVE("world", 1000), TUNED("world", 1000)},
    {"world 1000: memory against tuned Colyseus", "x", 0.25,
     row_mib, NATIVE("world", 1000), TUNED("world", 1000)},
    {"crowd 1000: CPU against tuned Colyseus", "x", 0.5,
     row_cpu, NATIVE("crowd", 1000), TUNED("crowd", 1000)},
    {"world 4000: CPU", "s/s", 1, row_cpu, .of = NATIVE("world", 4000)},
    {"world 4000: ticks missed", "", 0, ticks_missed, .of = NATIVE("world", 4000)},
    {"world 4000: all memory, by client", "KiB", 32, kib_per_client, .of = NATIVE("world", 4000)},
    {"world 1000: CPU against the floor", "x", 2.5, times_floor, .of = NATIVE("world", 1000)},
    {"crowd 1000: CPU against the floor", "x", 2.5, times_floor, .of = NATIVE("crowd", 1000)},
    {"world 4000: CPU against the floor", "x", 2.5, times_floor, .of = NATIVE("world", 4000)},
    {"400 to 4000 at equal density: CPU a client", "x", 1.3,
     cpu_per_client, NATIVE("world", 4000), NATIVE("dense", 400)},
    {"400 to 4000 at equal density: memory added by a client", "x", 1.3,
     added_mib_per_client, NATIVE("world", 4000), NATIVE("dense", 400)},
    {"world 1500 browsers: the gateway's CPU", "s/s", 1, gateway_cpu, .of = GATEWAY("world", 1500)},
    {"world 1000 browsers: both CPUs against tuned Colyseus", "x", 1,
     row_cpu, GATEWAY("world", 1000), TUNED("world", 1000)},
};
/* clang-format on */

static const Row *find(const CapacityPlan *plan, RowKey key) {
    return key.scene ? capacity_find(plan, key.scene, key.players, key.system) : NULL;
}

static double figure_of(const CostTarget *target, const Row *row) {
    return row && row->measured ? target->figure(row) : NAN;
}

static CostVerdict verdict_on(const CostTarget *target, const Row *row, const Row *reference) {
    double measured = figure_of(target, row);
    if (target->over.scene) measured /= figure_of(target, reference);
    Outcome outcome = measured <= target->at_most ? OUTCOME_MET : OUTCOME_MISSED;
    if (outcome == OUTCOME_MET && row_is_overloaded(row)) outcome = OUTCOME_THROTTLED;
    if (!row->valid || (reference && !reference->valid)) outcome = OUTCOME_INVALID;
    if (isnan(measured)) outcome = OUTCOME_UNMEASURED;
    return (CostVerdict){target->name, target->unit, measured, target->at_most, outcome};
}

CostVerdicts capacity_judge(const CapacityPlan *plan) {
    CostVerdicts verdicts = {0};
    for (const CostTarget *target = TARGETS; target < TARGETS + COUNT_OF(TARGETS); target++) {
        const Row *row = find(plan, target->of);
        if (row) ARRAY_PUSH(verdicts, verdict_on(target, row, find(plan, target->over)));
    }
    return verdicts;
}

const char *outcome_name(Outcome outcome) {
    static const char *const names[] = {"met", "MISSED", "MISSED: overloaded", "invalid",
                                        "not measured"};
    return names[outcome];
}
