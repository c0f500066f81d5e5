#include "bench/capacity/command.h"

#include "bench/capacity/colyseus.h"
#include "bench/capacity/floor.h"
#include "bench/capacity/freshet.h"
#include "bench/capacity/output.h"
#include "bench/process/resources.h"
#include "bench/report/report.h"
#include "bench/run/output.h"
#include "bench/swarm/swarm.h"
#include "support/flags.h"
#include "support/log.h"
#include "support/signals.h"

#include <stdio.h>

#define FLOOR_DURATION_MAX SECONDS(5)

static const char SUMMARY[] =
    "Measures what players cost, with real processes and sockets on loopback. With no\n"
    "workload it runs every standard row, which takes minutes and wants a quiet machine.\n\n"
    "In crowd all players see each other, and in world they are spread out. dense is world,\n"
    "shrunk to the density of 4,000 players. In rush, twice as many again join within 5 s,\n"
    "and in pile they do so on one spawn point. idle adds 50,000 entities that never change.";

typedef struct Outputs {
    bool json;
    const char *report_folder;
} Outputs;

static void parse_flags(CapacityPlan *plan, Outputs *outputs, int argc, char **argv) {
    Choice choice = {0};
    const Flag flags[] = {{"workload", "W", "only one of " SCENE_LIST, .text = &choice.scene},
                          {"players", "N", "in place of that workload's standard counts",
                           .integer = &choice.players, .min = 1, .max = SWARM_BOTS_MAX},
                          {"system", "S", "only one of " SYSTEM_LIST "; the last two are Colyseus",
                           .text = &choice.system},
                          {"colyseus", "DIR",
                           "compare with the game in a checkout's bench/colyseus; needs Node.js",
                           .text = &plan->colyseus_folder},
                          {"seconds", "S", "how long each row is measured, after a warm-up (7)",
                           .number = &plan->seconds, .min = 2, .max = 600},
                          {"json", NULL, "print JSON instead of tables", .on = &outputs->json},
                          {"report", "DIR", "also write the JSON and plots there; needs gnuplot",
                           .text = &outputs->report_folder},
                          {0}};
    flags_parse(&(Usage){.program = "freshet-bench capacity", .summary = SUMMARY, .flags = flags},
                argc, argv);
    capacity_plan_rows(plan, &choice);
}

static bool prepare(const CapacityPlan *plan, const Outputs *outputs, Failure *failure) {
    bool needs_colyseus = false;
    for (size_t i = 0; i < plan->rows.count; i++)
        needs_colyseus = needs_colyseus || row_is_colyseus(&plan->rows.items[i]);
    return (!outputs->report_folder || report_prepare(outputs->report_folder, failure)) &&
           (!needs_colyseus || colyseus_check(plan->colyseus_folder, failure));
}

static void measure_row(Row *row, const CapacityPlan *plan) {
    bool measured = (row_is_colyseus(row) ? row_run_colyseus : row_run_freshet)(row, plan);
    if (!measured || !row_has_floor(row)) return;
    Micros duration = MIN(from_seconds(plan->seconds / 4), FLOOR_DURATION_MAX);
    Failure failure;
    if (!floor_measure(&row->figures, duration, &failure) && row->valid) row->flaw = failure;
}

static void measure(CapacityPlan *plan) {
    for (size_t i = 0; i < plan->rows.count && !signals_stop_requested(); i++) {
        show_progress((double)i / (double)plan->rows.count, row_name(&plan->rows.items[i]).text);
        log_debug("measuring %s", row_name(&plan->rows.items[i]).text);
        measure_row(&plan->rows.items[i], plan);
    }
    show_progress(1, "");
}

static bool draw(const CapacityPlan *plan, const char *scene, const char *folder,
                 Failure *failure) {
    Plot plot = {0};
    bool drawn = !capacity_plot(&plot, plan, scene) || report_draw(folder, &plot, failure);
    buffer_free(&plot.script);
    return drawn;
}

static bool publish(const CapacityPlan *plan, const Outputs *outputs, Failure *failure) {
    const char *folder = outputs->report_folder;
    CostVerdicts verdicts = capacity_judge(plan);
    Buffer json = {0};
    capacity_write_json(&json, plan, &verdicts);
    if (outputs->json)
        fputs(buffer_text(&json), stdout);
    else
        capacity_print_tables(plan, &verdicts);
    fflush(stdout);
    bool published =
        !folder || (report_save(folder, "capacity.json", buffer_bytes(&json), failure) &&
                    draw(plan, "crowd", folder, failure) && draw(plan, "world", folder, failure));
    buffer_free(&json);
    free(verdicts.items);
    return published;
}

static bool all_were_measured(const CapacityPlan *plan, Failure *failure) {
    for (const Row *row = plan->rows.items; row < plan->rows.items + plan->rows.count; row++)
        if (!row->measured) return fail(failure, "%s: %s", row_name(row).text, row->flaw.text);
    return true;
}

int capacity_command(int argc, char **argv) {
    CapacityPlan plan = {.seconds = 7};
    Outputs outputs = {0};
    parse_flags(&plan, &outputs, argc, argv);

    signals_catch();
    raise_file_limit();
    Failure failure;
    bool done = prepare(&plan, &outputs, &failure);
    if (done) measure(&plan);
    done = signals_stop_requested() ||
           (done && publish(&plan, &outputs, &failure) && all_were_measured(&plan, &failure));
    free(plan.rows.items);
    if (!done) log_error("%s", failure.text);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
