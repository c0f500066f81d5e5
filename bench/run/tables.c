#include "bench/run/output.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30
};

void show_progress(double share_done, const char *label) {
    static const char full[BAR_WIDTH + 1] = "##############################";
    if (!isatty(STDERR_FILENO)) return;
    fputs("\r\033[K", stderr);
    if (share_done < 1)
        fprintf(stderr, "[%-*.*s] %3.0f%% %s", BAR_WIDTH, (int)(share_done * BAR_WIDTH), full,
                share_done * 100, label);
}

static void cell(double value, int decimals) {
    if (isnan(value))
        printf(" %8s", "-");
    else
        printf(" %8.*f", decimals, value);
}

static void heading(const char *title, const char *const *columns) {
    printf("\n%s\n%-28s", title, "");
    for (; *columns; columns++) printf(" %8s", *columns);
    putchar('\n');
}

static void row_name(const Trial *trial) {
    char name[64];
    bool is_special = trial->kind > TRIAL_RATE_SWEEP;
    snprintf(name, sizeof name, "%s, %s%s%s", trial->workload->name, trial->link_name,
             is_special ? ", " : "", is_special ? TRIAL_KIND_NAMES[trial->kind] : "");
    printf("%-28s", name);
}

static void freshness_row(const Trial *trial, Window window) {
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    Summary error = samples_summary(&freshet->position_errors, window);
    for (Sender sender = 0; sender < SENDER_COUNT; sender++)
        cell(samples_summary(&trial->senders[sender].delays_ms, window).p99, 0);
    cell(samples_summary(&freshet->delays_ms, window).p50, 0);
    cell(error.mean, 1);
    cell(error.p99, 1);
    cell(freshet->fairness, 3);
}

static void bandwidth_row(const Trial *trial, Window window) {
    (void)window;
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    const Bandwidth *down = &freshet->down, *up = &freshet->up;
    const double values[] = {
        down->total,       down->headers, down->state, down->repeats,
        down->undelivered, up->total,     up->acks,    freshet->move_record_bytes};
    for (size_t i = 0; i < COUNT_OF(values); i++) cell(values[i], 1);
}

static void command_row(const Trial *trial, Window window) {
    const CommandMeasures *commands = &trial->commands;
    window.to_seconds = INFINITY;
    cell(samples_summary(&commands->up_delays_ms, window).p99, 0);
    cell(samples_summary(&commands->down_delays_ms, window).p99, 0);
    cell(commands->sent, 0);
    cell(commands->lost + commands->doubled + commands->reordered, 0);
    cell(commands->disconnects, 0);
    cell(commands->up.commands, 1);
    cell(commands->up.total, 1);
    cell(commands->down.commands, 1);
}

static void print_rows(const Plan *plan, bool of_commands, void (*row)(const Trial *, Window)) {
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (!(of_commands ? trial->commands.taken : trial->senders[SENDER_FRESHET].taken)) continue;
        row_name(trial);
        row(trial, measured_window(&plan->setup));
        putchar('\n');
    }
}

static void print_verdicts(const Verdicts *verdicts) {
    if (verdicts->count) printf("\nTargets\n%-60s %8s %11s\n", "", "measured", "target");
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        printf("%-60s %8.4g %s %8.4g %-6s %s\n", verdict->name, verdict->measured,
               verdict->at_least ? ">=" : "<=", verdict->target, verdict->unit,
               verdict->met ? "met" : "MISSED");
    }
}

void print_tables(const Plan *plan, const Verdicts *verdicts) {
    const Setup *setup = &plan->setup;
    printf("%s in %s time: %g s a run, the first %d s left out, seed %llu\n", setup->game_name,
           setup->realtime ? "real" : "virtual", setup->seconds, WARM_UP_SECONDS,
           (unsigned long long)setup->seed);
    heading(
        "Update delay in ms: each sender's p99, then Freshet's median, position error and fairness",
        (const char *[]){"relay", "unpaced", "FRESHET", "limit", "median", "err mean", "err p99",
                         "fairness", NULL});
    print_rows(plan, false, freshness_row);
    heading(
        "Freshet's bandwidth in kbit/s, for a client that only watches; a movement record in bytes",
        (const char *[]){"DOWN", "headers", "state", "repeats", "lost", "UP", "acks", "record",
                         NULL});
    print_rows(plan, false, bandwidth_row);
    heading("Commands: p99 delay in ms; lost, doubled or reordered; kbit/s of commands, and of all "
            "going up",
            (const char *[]){"p99 up", "p99 down", "sent", "faults", "dropouts", "cmd up", "all up",
                             "cmd down", NULL});
    print_rows(plan, true, command_row);
    print_verdicts(verdicts);
}
