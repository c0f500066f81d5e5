/* What a browser that watches `crowd` costs the gateway, with no link in between. */
#include "bench/browsers/browsers.h"

#include <string.h>
#include <unistd.h>

#define REPORT_TIMEOUT SECONDS(120)
#define SETTLING SECONDS(1)
#define MEASURING SECONDS(6)

enum {
    FIRST_BROWSERS = 8 /* They bring in what all share, which is left out of the memory. */
};

static void await_report(Reports *reports, const char *wanted) {
    for (Micros deadline = clock_now() + REPORT_TIMEOUT; clock_now() < deadline;) {
        for (const char *report; (report = reports_next(reports));)
            if (!strcmp(report, wanted)) return;
        programs_check();
        clock_sleep_until(clock_now() + MILLIS(20));
    }
    give_up("the page never said '%s'", wanted);
}

static double resident_kib(pid_t pid) {
    char line[256] = "";
    FILE *file = fopen(flag("/proc/%d/statm", pid).text, "r");
    if (!file || !fgets(line, sizeof line, file)) give_up("cannot read the gateway's memory");
    fclose(file);
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE) / 1024;
}

GatewayCost cost_measure(const BrowserSetup *setup, Contender carrier) {
    Stack stack = stack_start(setup, workload_named("crowd"));
    Buffer query = {0};
    buffer_printf(&query, "first=%d&watchers=", FIRST_BROWSERS);
    for (int i = 0; i < COST_BROWSERS; i++)
        buffer_printf(&query, "%s%s:%u", i ? "," : "", CONTENDER_NAMES[carrier],
                      stack.gateway.port);
    Reports reports = {.chromium = chromium_start(setup, stack.gateway, buffer_text(&query))};
    await_report(&reports, "first");
    double shared_kib = resident_kib(stack.gateway_pid);
    await_report(&reports, "ready");
    clock_sleep_until(clock_now() + SETTLING);

    clockid_t cpu;
    if (clock_getcpuclockid(stack.gateway_pid, &cpu)) give_up("cannot read the gateway's CPU time");
    Micros start = clock_now(), cpu_at_start = cpu_time(cpu);
    clock_sleep_until(start + MEASURING);
    programs_check();
    double cpu_ms_per_s = to_millis(cpu_time(cpu) - cpu_at_start) / to_seconds(clock_now() - start);
    GatewayCost cost = {cpu_ms_per_s / COST_BROWSERS,
                        (resident_kib(stack.gateway_pid) - shared_kib) /
                            (COST_BROWSERS - FIRST_BROWSERS)};
    programs_stop();
    buffer_free(&query);
    buffer_free(&reports.log);
    return cost;
}
