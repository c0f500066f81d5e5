#include "bench/report/report.h"

#include "bench/link/schedule.h"
#include "bench/process/listener.h"
#include "bench/run/output.h"

#include <errno.h>
#include <string.h>

static bool run_script(const char *folder, const char *setup, FILE *results, Failure *failure) {
    Path script = script_path("report/main.js");
    const char *const arguments[] = {"node", script.text, folder, setup, NULL};
    Child node;
    bool ran =
        child_start(&node, &(ChildOptions){.arguments = arguments, .input = results}, failure) &&
        child_succeeds(&node, failure);
    child_stop(&node);
    if (!ran && strstr(failure->text, "cannot run node"))
        return fail_within(failure, "--report needs gnuplot and " NODE_NAME);
    return ran;
}

bool report_prepare(const char *folder, Failure *failure) {
    return run_script(folder, NULL, NULL, failure);
}

/* This is the Setup of bench/scripts/report/results.js. */
static void write_setup(Buffer *json, const Plan *plan) {
    buffer_printf(json, "{\"warmUpSeconds\":%d,\"players\":{", WARM_UP_SECONDS);
    for (const Workload *workload = WORKLOADS; workload->name; workload++)
        buffer_printf(json, "%s\"%s\":%u", workload == WORKLOADS ? "" : ",", workload->name,
                      setup_players(&plan->setup, workload));
    buffer_append_text(json, "},\"stepKbitPerS\":[");
    const Trial *step = plan_find(plan, TRIAL_MATRIX, "steer", "step");
    for (int second = 0; step && second < plan->setup.seconds; second++)
        buffer_printf(json, "%s%g", second ? "," : "",
                      schedule_conditions(&step->link, LINK_DOWN, SECONDS(second)).rate_kbit_per_s);
    buffer_append_text(json, "]}");
}

bool report_write(const char *folder, const Plan *plan, const Verdicts *verdicts,
                  Failure *failure) {
    FILE *file = tmpfile();
    if (!file) return fail(failure, "cannot make a temporary file: %s", strerror(errno));
    Buffer results = {0}, setup = {0};
    write_json(&results, plan, verdicts);
    write_setup(&setup, plan);
    bool written = fputs(buffer_text(&results), file) >= 0 && !fseek(file, 0, SEEK_SET)
                       ? run_script(folder, buffer_text(&setup), file, failure)
                       : fail(failure, "cannot write a temporary file: %s", strerror(errno));
    fclose(file);
    buffer_free(&results);
    buffer_free(&setup);
    return written;
}
