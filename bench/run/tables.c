#include "bench/run/output.h"

#include "bench/run/agreement.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    COLUMNS = 8
};

void show_progress(double share_done, const char *label) {
    static const char full[BAR_WIDTH + 1] = "##############################";
    if (!isatty(STDERR_FILENO)) return;
    fputs("\r\033[K", stderr);
    if (share_done < 1)
        fprintf(stderr, "[%-*.*s] %3.0f%% %s", BAR_WIDTH, (int)(share_done * BAR_WIDTH), full,
                share_done * 100, label);
}

void print_cell(double value, int decimals) {
    if (isnan(value))
        printf(" %8s", "-");
    else
        printf(" %8.*f", decimals, value);
}

static void freshness_row(const Trial *trial, Window window) {
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    Summary error = samples_summary(&freshet->position_errors, window);
    for (Sender sender = 0; sender < SENDER_COUNT; sender++)
        print_cell(samples_summary(&trial->senders[sender].delays_ms, window).p99, 0);
    print_cell(samples_summary(&freshet->delays_ms, window).p50, 0);
    print_cell(error.mean, 1);
    print_cell(error.p99, 1);
    print_cell(freshet->fairness, 3);
}

static void bandwidth_row(const Trial *trial, Window window) {
    (void)window;
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    const Bandwidth *down = &freshet->down, *up = &freshet->up;
    const double values[] = {
        down->total,       down->headers, down->state, down->repeats,
        down->undelivered, up->total,     up->acks,    freshet->move_record_bytes};
    for (size_t i = 0; i < COUNT_OF(values); i++) print_cell(values[i], 1);
}

static void command_row(const Trial *trial, Window window) {
    const CommandMeasures *commands = &trial->commands;
    window.to_seconds = INFINITY;
    print_cell(samples_summary(&commands->up_delays_ms, window).p99, 0);
    print_cell(samples_summary(&commands->down_delays_ms, window).p99, 0);
    print_cell(commands->sent, 0);
    print_cell(commands->lost + commands->doubled + commands->reordered, 0);
    print_cell(commands->disconnects, 0);
    print_cell(commands->up.commands, 1);
    print_cell(commands->up.total, 1);
    print_cell(commands->down.commands, 1);
}

static void comparison_cells(Comparison comparison, int decimals) {
    print_cell(comparison.real, decimals);
    print_cell(comparison.simulated, decimals);
    printf(" %+7.0f%% %8s", comparison.difference_percent, comparison.agrees ? "met" : "MISSED");
}

static void agreement_row(const Trial *trial, Window window) {
    Agreement agreement = agreement_of(trial, window);
    comparison_cells(agreement.p99_ms, 0);
    comparison_cells(agreement.kbit_per_s, 1);
}

static bool was_observed(const Trial *trial) {
    return trial->senders[SENDER_FRESHET].taken;
}

static bool had_talker(const Trial *trial) {
    return trial->commands.taken;
}

static bool ran_both_ways(const Trial *trial) {
    return trial->simulated.taken;
}

typedef struct Table {
    const char *title;
    const char *columns[COLUMNS];
    bool (*has_row)(const Trial *trial);
    void (*row)(const Trial *trial, Window window);
} Table;

static const Table TABLES[] = {
    {"Update delay in ms: each sender's p99, then Freshet's median, position error and fairness",
     {"relay", "unpaced", "FRESHET", "limit", "median", "err mean", "err p99", "fairness"},
     was_observed,
     freshness_row},
    {"Freshet's bandwidth in kbit/s, for a client that only watches; a movement record in bytes",
     {"DOWN", "headers", "state", "repeats", "lost", "UP", "acks", "record"},
     was_observed,
     bandwidth_row},
    {"Commands: p99 delay in ms; lost, doubled or reordered; kbit/s of commands, and of all going "
     "up",
     {"p99 up", "p99 down", "sent", "faults", "dropouts", "cmd up", "all up", "cmd down"},
     had_talker,
     command_row},
    {"Real time against virtual time: p99 update delay in ms, then kbit/s delivered",
     {"real", "virtual", "change", "in 20%", "real", "virtual", "change", "in 20%"},
     ran_both_ways,
     agreement_row},
};

static void print_heading(const Table *table) {
    printf("\n%s\n%-28s", table->title, "");
    for (size_t i = 0; i < COLUMNS; i++) printf(" %8s", table->columns[i]);
    putchar('\n');
}

static void print_table(const Table *table, const Plan *plan) {
    size_t rows = 0;
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (!table->has_row(trial)) continue;
        if (!rows++) print_heading(table);
        printf("%-28s", trial_name(trial).text);
        table->row(trial, measured_window(&plan->setup));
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
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) print_table(&TABLES[i], plan);
    print_verdicts(verdicts);
}
