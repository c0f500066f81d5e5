#include "bench/capacity/freshet.h"

#include "bench/capacity/reading.h"
#include "bench/process/listener.h"
#include "bench/swarm/load.h"

#include <math.h>

#define ANY_PORT "127.0.0.1:0"
#define CLIENTS_MAX "4094"
#define LATECOMERS_WITHIN SECONDS(5)
#define LATECOMERS_CHECK_INTERVAL MILLIS(50)

typedef struct Run {
    Row *row;
    const CapacityPlan *plan;
    Child server, gateway;
    Subjects subjects;
    LoadOptions options;
    Load load;
    Reading first, last;
    double empty_server_mib, latecomers_seconds;
} Run;

static bool start_server(Run *run, Failure *failure) {
    const Scene *scene = run->row->scene;
    bool is_stock = !scene->idle_entities && !scene->piles_up;
    Path program = sibling_program(is_stock ? "freshet-server" : "freshet-bench");
    NumberText size = number_text(row_world_size(run->row));
    NumberText radius = number_text(run->options.workload->view_radius);
    NumberText seed = number_text(run->options.seed), idle = number_text(scene->idle_entities);
    /* clang-format off */
    const char *arguments[] = {
        program.text, "stage",
        "--listen", ANY_PORT,
        "--admin", ANY_PORT,
        "--max-clients", CLIENTS_MAX,
        "--world-size", size.text,
        "--view-radius", radius.text,
        "--spawn", "random",
        "--seed", seed.text,
        is_stock ? NULL : "--idle", idle.text,
        scene->piles_up ? "--pile" : NULL,
        NULL};
    /* clang-format on */
    if (is_stock) arguments[1] = program.text; /* It takes no command. */
    return listener_start(&run->server, arguments + is_stock, &run->options.server, failure) &&
           listener_await_admin(&run->server, &run->subjects.admin, failure);
}

static bool start_gateway(Run *run, Failure *failure) {
    Path program = sibling_program("freshet-gateway");
    AddressText server = address_text(run->options.server);
    const char *const arguments[] = {program.text, "--listen",      ANY_PORT,    "--server",
                                     server.text,  "--max-clients", CLIENTS_MAX, NULL};
    return listener_start(&run->gateway, arguments, &run->options.gateway, failure);
}

static bool start(Run *run, Failure *failure) {
    if (!start_server(run, failure) ||
        (run->row->system == SYSTEM_GATEWAY && !start_gateway(run, failure)) ||
        !load_start(&run->load, &run->options, failure))
        return false;
    run->subjects.server = run->server.pid;
    run->subjects.gateway = run->gateway.pid;
    run->empty_server_mib = process_usage(run->server.pid).resident_mib;
    return load_fill(&run->load, run->row->players, failure) &&
           probes_play_until(run->load.probes, clock_now() + capacity_warm_up(run->plan), failure);
}

static bool take_reading(Run *run, Reading *reading, Failure *failure) {
    bool taken = reading_take(reading, &run->subjects, failure);
    reading->swarm = swarm_tally(run->load.swarm);
    return taken;
}

static bool let_latecomers_in(Run *run, Micros end, Failure *failure) {
    uint32_t count = row_latecomers(run->row);
    Micros within = MIN(LATECOMERS_WITHIN, (end - run->first.at) * 2 / 3);
    if (!load_add_latecomers(&run->load, count, within, failure)) return false;
    while (swarm_tally(run->load.latecomers).playing < count) {
        Micros now = clock_now();
        if (now >= end) return true;
        if (!probes_play_until(run->load.probes, now + LATECOMERS_CHECK_INTERVAL, failure))
            return false;
    }
    run->latecomers_seconds = to_seconds(clock_now() - run->first.at);
    return true;
}

static bool measure(Run *run, Failure *failure) {
    if (!take_reading(run, &run->first, failure)) return false;
    Micros end = run->first.at + from_seconds(run->plan->seconds);
    return (!row_latecomers(run->row) || let_latecomers_in(run, end, failure)) &&
           probes_play_until(run->load.probes, end, failure) &&
           take_reading(run, &run->last, failure);
}

static void judge_latecomers(Run *run) {
    Row *row = run->row;
    SwarmTally tally = swarm_tally(run->load.latecomers);
    row->figures.latecomers_joined = tally.playing;
    row->figures.latecomers_seconds = run->latecomers_seconds;
    tally.lost = 0; /* One that the server turns away is a result. */
    row->valid = row->valid &&
                 swarm_kept_up(&(SwarmTally){0}, &tally, run->last.at - run->first.at, &row->flaw);
}

bool row_run_freshet(Row *row, const CapacityPlan *plan) {
    Run run = {
        row, plan,
        .options = {.workload = workload_named(row->scene->workload), .prefix = "bot", .seed = 1},
        .latecomers_seconds = NAN};
    if (start(&run, &row->flaw) && measure(&run, &row->flaw))
        row_take_figures(row, &run.first, &run.last);
    if (row->measured && row_latecomers(row)) judge_latecomers(&run);
    /* A crash explains more than the lost bots that follow from it. */
    if (!child_is_running(&run.server, &row->flaw) || !child_is_running(&run.gateway, &row->flaw))
        row->measured = row->valid = false;
    row->figures.empty_server_mib = run.empty_server_mib;
    row->figures.delay_ms = load_stop(
        &run.load, run.first.at, run.first.at + from_seconds(plan->seconds) - PROBES_AFTERMATH);
    child_stop(&run.gateway);
    child_stop(&run.server);
    buffer_free(&run.first.metrics);
    buffer_free(&run.last.metrics);
    return row->measured;
}
