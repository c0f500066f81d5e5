#include "bench/capacity/colyseus.h"

#include "bench/capacity/reading.h"
#include "bench/capacity/scrape.h"
#include "bench/process/listener.h"
#include "bench/swarm/probes.h"
#include "support/signals.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    NAP_MS = 100,
    WARM_UPS = 2 /* Its code is compiled as it runs. */
};

typedef struct Program {
    Child child;
    Address admin;
} Program;

typedef struct Run {
    Row *row;
    const CapacityPlan *plan;
    Program server, probes, bots;
    Address address;
    Reading first, last;
    Buffer bots_page, probes_page;
} Run;

/* All three take the same settings; see bench/colyseus/settings.js. */
static bool start_program(const Run *run, Program *program, const char *script, uint32_t count,
                          Failure *failure) {
    const Workload *workload = workload_named(run->row->scene->workload);
    Path path = path_join(run->plan->colyseus_folder, script);
    Buffer settings = {0};
    buffer_printf(&settings,
                  "{\"form\":\"%s\",\"worldSize\":%u,\"viewRadius\":%u,\"roamUnits\":%g,"
                  "\"intervalMs\":%g,\"port\":%u,\"count\":%u}",
                  SYSTEM_NAMES[run->row->system], row_world_size(run->row), workload->view_radius,
                  workload->roam_units, to_millis(workload->interval), run->address.port, count);
    const char *const arguments[] = {"node", path.text, buffer_text(&settings), NULL};
    bool started = child_start(&program->child, &(ChildOptions){.arguments = arguments}, failure) &&
                   listener_await_admin(&program->child, &program->admin, failure);
    buffer_free(&settings);
    return started;
}

static bool start_server(Run *run, Failure *failure) {
    NumberText port;
    if (!start_program(run, &run->server, "server.js", 0, failure) ||
        !child_await(&run->server.child, "listening on port ", port.text, sizeof port.text,
                     failure))
        return false;
    run->address.port = (uint16_t)strtoul(port.text, NULL, 10);
    return true;
}

bool colyseus_check(const char *folder, Failure *failure) {
    Path installed = path_join(folder, "node_modules/@colyseus/core");
    if (access(installed.text, R_OK) != 0)
        return fail(failure, "no Colyseus in %s (%s); run 'npm ci' in a checkout's bench/colyseus",
                    folder, strerror(errno));
    Run run = {.row = &(Row){.scene = &(Scene){.workload = "crowd"}, .system = SYSTEM_TUNED},
               .plan = &(CapacityPlan){.colyseus_folder = folder}};
    bool works = start_server(&run, failure);
    child_stop(&run.server.child);
    return works || fail_within(failure, "--colyseus");
}

static bool wait_for(Run *run, Micros duration, Failure *failure) {
    for (Micros end = clock_now() + duration; clock_now() < end;) {
        if (signals_stop_requested()) return fail(failure, "stopped");
        if (!child_is_running(&run->server.child, failure) ||
            !child_is_running(&run->probes.child, failure) ||
            !child_is_running(&run->bots.child, failure))
            return false;
        poll(NULL, 0, NAP_MS);
    }
    return true;
}

/* The probes' page covers the time since it was last read. */
static bool take_reading(Run *run, Reading *reading, Failure *failure) {
    Subjects subjects = {.server = run->server.child.pid,
                         .bots = run->bots.child.pid,
                         .probes = run->probes.child.pid,
                         .admin = run->server.admin};
    if (!reading_take(reading, &subjects, failure) ||
        !scrape(run->bots.admin, &run->bots_page, failure) ||
        !scrape(run->probes.admin, &run->probes_page, failure))
        return false;
    const char *page = buffer_text(&run->bots_page);
    reading->swarm = (SwarmTally){.packets = (uint64_t)metric(page, "packets_total"),
                                  .payload_bytes = (uint64_t)metric(page, "payload_bytes_total"),
                                  .behind = from_seconds(metric(page, "behind_seconds_total"))};
    return true;
}

static Summary read_delays(const char *page) {
    return (Summary){(size_t)metric(page, "delay_count"), metric(page, "delay_mean_ms"),
                     metric(page, "delay_p50_ms"), metric(page, "delay_p99_ms"),
                     metric(page, "delay_max_ms")};
}

static bool measure(Run *run, Failure *failure) {
    Row *row = run->row;
    if (!start_server(run, failure) ||
        !start_program(run, &run->probes, "probes.js", PROBE_COUNT, failure))
        return false;
    double empty_server_mib = process_usage(run->server.child.pid).resident_mib;
    if (!start_program(run, &run->bots, "bots.js", row->players, failure) ||
        !wait_for(run, WARM_UPS * capacity_warm_up(run->plan), failure) ||
        !take_reading(run, &run->first, failure) ||
        !wait_for(run, from_seconds(run->plan->seconds), failure) ||
        !take_reading(run, &run->last, failure))
        return false;
    row_take_figures(row, &run->first, &run->last);
    row->figures.empty_server_mib = empty_server_mib;
    row->figures.delay_ms = read_delays(buffer_text(&run->probes_page));
    return true;
}

bool row_run_colyseus(Row *row, const CapacityPlan *plan) {
    Run run = {.row = row, .plan = plan};
    bool measured = measure(&run, &row->flaw);
    /* The server first, or it would work through every player's leaving. */
    child_stop(&run.server.child);
    child_stop(&run.bots.child);
    child_stop(&run.probes.child);
    Buffer *pages[] = {&run.first.metrics, &run.last.metrics, &run.bots_page, &run.probes_page};
    for (size_t i = 0; i < COUNT_OF(pages); i++) buffer_free(pages[i]);
    return measured;
}
