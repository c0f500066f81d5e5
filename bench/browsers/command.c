#include "bench/browsers/browsers.h"
#include "bench/measure/json.h"
#include "bench/process/commands.h"
#include "support/log.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

#include <string.h>

#define RATIO_TARGET 1.3
#define STALL MILLIS(100)

static const char SUMMARY[] =
    "Measures a real Chromium on WebTransport and on a WebSocket, beside the native client and\n"
    "through the same links, and what each carrier costs the gateway. It takes three minutes,\n"
    "and wants a quiet machine.";

static const char *const LINKS[] = {"mobile", "lossy", "bursty", "slow"};
static const char *const WORKLOADS_RUN[] = {"crowd", "steer"};

typedef struct Results {
    FreshnessRow rows[COUNT_OF(WORKLOADS_RUN) * COUNT_OF(LINKS)];
    size_t row_count;
    bool has_costs;
    GatewayCost costs[CONTENDER_COUNT];
} Results;

static double ratio_of(const FreshnessRow *row) {
    return row->delays_ms[CONTENDER_WEBTRANSPORT].p99 / row->delays_ms[CONTENDER_NATIVE].p99;
}

static void print_tables(const Results *results) {
    if (results->row_count)
        printf("%-22s %7s %13s %10s %7s %10s\n", "p99 update delay, ms", "native", "webtransport",
               "websocket", "ratio", "fallbacks");
    for (size_t i = 0; i < results->row_count; i++) {
        const FreshnessRow *row = &results->rows[i];
        printf("%-22s %7.0f %13.0f %10.0f %7.2f %10u  %s\n",
               flag("%s, %s", row->workload->name, row->link->name).text,
               row->delays_ms[CONTENDER_NATIVE].p99, row->delays_ms[CONTENDER_WEBTRANSPORT].p99,
               row->delays_ms[CONTENDER_WEBSOCKET].p99, ratio_of(row), row->departures,
               ratio_of(row) <= RATIO_TARGET ? "met" : "MISSED");
    }
    if (!results->has_costs) return;
    printf("\nThe gateway, for each of %d browsers that watch crowd\n", COST_BROWSERS);
    for (Contender each = CONTENDER_WEBTRANSPORT; each < CONTENDER_COUNT; each++)
        printf("%-13s %6.3f ms of CPU a second, %4.0f KiB\n", CONTENDER_NAMES[each],
               results->costs[each].cpu_ms_per_s, results->costs[each].memory_kib);
}

static FreshetValue row_value(const FreshnessRow *row) {
    return OBJECT(NULL, text("workload", row->workload->name), text("link", row->link->name),
                  figures("native", row->delays_ms[CONTENDER_NATIVE]),
                  figures("webtransport", row->delays_ms[CONTENDER_WEBTRANSPORT]),
                  figures("websocket", row->delays_ms[CONTENDER_WEBSOCKET]),
                  number("ratio", ratio_of(row)), number("fallbacks", row->departures));
}

static FreshetValue cost_value(const Results *results, Contender carrier) {
    const GatewayCost *cost = &results->costs[carrier];
    return results->has_costs
               ? OBJECT(CONTENDER_NAMES[carrier], number("cpu_ms_per_s", cost->cpu_ms_per_s),
                        number("memory_kib", cost->memory_kib))
               : null(CONTENDER_NAMES[carrier]);
}

static void print_json(const Results *results) {
    FreshetValue *rows = json_items(results->row_count);
    for (size_t i = 0; i < results->row_count; i++) rows[i] = row_value(&results->rows[i]);
    json_print(OBJECT(NULL, freshet_named("rows", freshet_list(rows, results->row_count)),
                      OBJECT("cost", cost_value(results, CONTENDER_WEBTRANSPORT),
                             cost_value(results, CONTENDER_WEBSOCKET))));
}

static void measure_workload(const BrowserSetup *setup, const char *name, Results *results) {
    FreshnessRow *rows = &results->rows[results->row_count];
    for (size_t i = 0; i < COUNT_OF(LINKS); i++)
        rows[i] = (FreshnessRow){workload_named(name), .link = link_catalog_find(LINKS[i])};
    results->row_count += COUNT_OF(LINKS);
    Micros worst_delay = freshness_measure(setup, rows, COUNT_OF(LINKS));
    if (worst_delay >= STALL)
        log_warn("%s: a change took %.0f ms with no link at all, so the machine was busy and the "
                 "figures include that",
                 name, to_millis(worst_delay));
}

int browsers_command(int argc, char **argv) {
    BrowserSetup setup = {.run.seconds = STANDARD_SECONDS, .chromium = "chromium"};
    const char *only = NULL;
    int64_t seed = 0;
    bool json = false;
    const Flag flags[] = {
        {"only", "PART", "one of crowd, steer, cost", .text = &only},
        {"seconds", "S", "of each workload, with 5 to warm up (60)", .number = &setup.run.seconds,
         .min = WARM_UP_SECONDS + 1, .max = 600},
        {"seed", "N", "of the game and the links (0)", .integer = &seed, .max = UINT32_MAX},
        {"chromium", "PROGRAM", "the browser (chromium)", .text = &setup.chromium},
        {"json", NULL, "print JSON instead of tables", .on = &json},
        {0}};
    flags_parse(&(Usage){.program = "freshet-bench browsers", .summary = SUMMARY, .flags = flags},
                argc, argv);
    setup.run.seed = (uint64_t)seed;
    signals_catch();

    Results results = {.has_costs = !only || !strcmp(only, "cost")};
    for (size_t i = 0; i < COUNT_OF(WORKLOADS_RUN); i++)
        if (!only || !strcmp(only, WORKLOADS_RUN[i]))
            measure_workload(&setup, WORKLOADS_RUN[i], &results);
    if (!results.row_count && !results.has_costs) usage_error("--only takes crowd, steer or cost");
    for (Contender each = CONTENDER_WEBTRANSPORT; results.has_costs && each < CONTENDER_COUNT;
         each++)
        results.costs[each] = cost_measure(&setup, each);
    (json ? print_json : print_tables)(&results);
    return EXIT_SUCCESS;
}
