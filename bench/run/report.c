#include "bench/run/output.h"

#include "bench/measure/json.h"
#include "bench/process/programs.h"

#include <errno.h>
#include <string.h>

static bool run_script(const char *folder, const char *input, Failure *failure) {
    FILE *file = tmpfile();
    Path script = script_path("report/main.js");
    const char *const arguments[] = {"node", script.text, folder, NULL};
    bool ran = file && fputs(input, file) >= 0 && !fseek(file, 0, SEEK_SET)
                   ? program_run(arguments, file, failure)
                   : fail(failure, "cannot write a temporary file: %s", strerror(errno));
    if (file) fclose(file);
    if (!ran && strstr(failure->text, "cannot run node"))
        return fail_within(failure, "--report needs gnuplot and " NODE_NAME);
    return ran;
}

bool report_prepare(const char *folder, Failure *failure) {
    return run_script(folder, "null", failure);
}

/* The input is the Report of bench/scripts/report/plots.js. */
bool report_write(const char *folder, const Plan *plan, const Verdicts *verdicts,
                  Failure *failure) {
    Buffer json = {0}, tables = {0}, input = {0};
    write_json(&json, plan, verdicts);
    write_tables(&tables, plan, verdicts);
    FreshetValue *players = json_items(WORKLOAD_COUNT);
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        players[i] = number(WORKLOADS[i].name, setup_players(&plan->setup, &WORKLOADS[i]));
    const Trial *step = plan_find(plan, TRIAL_MATRIX, "steer", "step");
    size_t seconds = step ? (size_t)plan->setup.seconds : 0;
    FreshetValue *rates = json_items(seconds);
    for (size_t i = 0; i < seconds; i++)
        rates[i] =
            number(NULL, schedule_conditions(&step->link, LINK_DOWN, SECONDS(i)).rate_kbit_per_s);
    json_finish(&input,
                OBJECT(NULL, text("json", buffer_text(&json)), text("tables", buffer_text(&tables)),
                       number("warmUpSeconds", WARM_UP_SECONDS),
                       object("players", freshet_struct(players, WORKLOAD_COUNT)),
                       object("stepKbitPerS", freshet_list(rates, seconds))));
    bool written = run_script(folder, buffer_text(&input), failure);
    buffer_free(&json);
    buffer_free(&tables);
    buffer_free(&input);
    return written;
}
