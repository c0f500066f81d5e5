#include "bench/run/output.h"

#include "bench/run/agreement.h"
#include "bench/run/ratios.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    COLUMNS_MAX = 11
};

void show_progress(double share_done, const char *label) {
    static const char full[BAR_WIDTH + 1] = "##############################";
    if (!isatty(STDERR_FILENO)) return;
    fputs("\r\033[K", stderr);
    if (share_done < 1)
        fprintf(stderr, "[%-*.*s] %3.0f%% %s", BAR_WIDTH, (int)(share_done * BAR_WIDTH), full,
                share_done * 100, label);
}

static void print_cell(double value, int decimals) {
    if (isnan(value))
        printf(" %8s", "-");
    else
        printf(" %8.*f", decimals, value);
}

static void freshness_row(const Trial *trial, const Plan *plan) {
    Window window = measured_window(&plan->setup);
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    Summary error = samples_summary(&freshet->position_errors, window);
    for (Sender sender = 0; sender < SENDER_COUNT; sender++)
        print_cell(samples_summary(&trial->senders[sender].delays_ms, window).p99, 0);
    print_cell(times_limit(trial, &plan->setup), 2);
    print_cell(samples_summary(&freshet->delays_ms, window).p50, 0);
    print_cell(error.mean, 1);
    print_cell(error.p99, 1);
    print_cell(freshet->fairness, 3);
}

static void bandwidth_row(const Trial *trial, const Plan *plan) {
    (void)plan;
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    const Bandwidth *down = &freshet->down, *up = &freshet->up;
    const double values[] = {
        down->total,       down->headers, down->state, down->repeats,
        down->undelivered, up->total,     up->acks,    freshet->move_record_bytes};
    for (size_t i = 0; i < COUNT_OF(values); i++) print_cell(values[i], 1);
}

static void command_row(const Trial *trial, const Plan *plan) {
    const CommandMeasures *commands = &trial->commands;
    Window window = {measured_window(&plan->setup).from_seconds, INFINITY};
    print_cell(samples_summary(&commands->up_delays_ms, window).p99, 0);
    print_cell(samples_summary(&commands->down_delays_ms, window).p99, 0);
    print_cell(commands->sent, 0);
    print_cell(commands->lost + commands->doubled + commands->reordered, 0);
    print_cell(commands->disconnects, 0);
    print_cell(commands->up.commands, 1);
    print_cell(commands->up.total, 1);
    print_cell(commands->down.commands, 1);
}

static void state_cells(const Trial *trial, const Plan *plan) {
    print_cell(p99_ms_of(&trial->senders[SENDER_FRESHET], &plan->setup), 0);
    print_cell(alone_p99_ms(trial, plan), 0);
    print_cell(times_alone(trial, plan), 2);
}

static void battle_row(const Trial *trial, const Plan *plan) {
    Window window = measured_window(&plan->setup);
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    const EventMeasures *expiring = &freshet->events[EVENTS_EXPIRING];
    Summary delay = samples_summary(&freshet->events[EVENTS_RELIABLE].delays_ms, window);
    Summary age = samples_summary(&expiring->delays_ms, window);
    state_cells(trial, plan);
    print_cell(delay.p50, 0);
    print_cell(delay.p99, 0);
    print_cell(measures_event_faults(freshet), 0);
    print_cell(freshet->resets, 0);
    print_cell(events_arrived_percent(expiring), 1);
    print_cell(age.p50, 0);
    print_cell(age.p99, 0);
}

static void load_row(const Trial *trial, const Plan *plan) {
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    const EventMeasures *events = &freshet->events[EVENTS_RELIABLE];
    state_cells(trial, plan);
    print_cell(p99_ms_of(&trial->senders[SENDER_LIMIT], &plan->setup), 0);
    print_cell(trial->events.flows[EVENTS_RELIABLE].size_bytes, 0);
    print_cell(flow_kbit_per_s(trial->events.flows[EVENTS_RELIABLE]), 1);
    print_cell(events->goodput_kbit_per_s, 1);
    print_cell(samples_summary(&events->delays_ms, measured_window(&plan->setup)).p99, 0);
    print_cell(measures_event_faults(freshet), 0);
    print_cell(freshet->resets, 0);
}

static void print_flags(const Trial *trial, const Plan *plan) {
    Buffer flags = {0};
    trial_write_flags(&flags, trial, &plan->setup);
    printf("  %s", buffer_text(&flags));
    buffer_free(&flags);
}

static void link_row(const Trial *trial, const Plan *plan) {
    for (Sender sender = SENDER_UNPACED; sender < SENDER_COUNT; sender++)
        print_cell(p99_ms_of(&trial->senders[sender], &plan->setup), 0);
    print_cell(times_best(trial, &plan->setup), 2);
    print_flags(trial, plan);
}

static void comparison_cells(Comparison comparison, int decimals) {
    print_cell(comparison.real, decimals);
    print_cell(comparison.simulated, decimals);
    printf(" %+7.0f%% %8s", comparison.difference_percent, comparison.agrees ? "met" : "MISSED");
}

static void agreement_row(const Trial *trial, const Plan *plan) {
    Agreement agreement = agreement_of(trial, measured_window(&plan->setup));
    comparison_cells(agreement.p99_ms, 0);
    comparison_cells(agreement.kbit_per_s, 1);
}

static bool was_observed(const Trial *trial) {
    return trial->senders[SENDER_FRESHET].taken && trial->kind <= TRIAL_ARENA;
}

static bool had_load(const Trial *trial) {
    return trial->event_percent > 0;
}

static bool is_weak_link(const Trial *trial) {
    return trial->kind == TRIAL_WEAK_LINK;
}

static bool is_random_link(const Trial *trial) {
    return trial->kind == TRIAL_RANDOM_LINK;
}

static bool had_talker(const Trial *trial) {
    return trial->commands.taken;
}

static bool ran_both_ways(const Trial *trial) {
    return trial->simulated.taken;
}

typedef struct Table {
    const char *title;
    const char *columns[COLUMNS_MAX];
    bool (*has_row)(const Trial *trial);
    void (*row)(const Trial *trial, const Plan *plan);
} Table;

static const Table TABLES[] = {
    {"Update delay in ms: each sender's p99, then Freshet's median, position error and fairness",
     {"relay", "unpaced", "FRESHET", "limit", "x limit", "median", "err mean", "err p99",
      "fairness"},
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
    {"Battle: p99 of state in ms; reliable events' delay; expiring ones' share in % and age in ms",
     {"STATE", "steer", "x steer", "rel p50", "rel p99", "faults", "resets", "arrived", "age p50",
      "age p99"},
     trial_is_battle,
     battle_row},
    {"Reliable events at a share of the link's kbit/s: p99 of state in ms; their size, kbit/s and "
     "p99 delay",
     {"STATE", "alone", "x alone", "limit", "bytes", "offered", "goodput", "p99", "faults",
      "resets"},
     had_load,
     load_row},
    {"Weak links: p99 update delay in ms, and the flags that run each alone",
     {"unpaced", "FRESHET", "limit", "x best"},
     is_weak_link,
     link_row},
    {"Random links: p99 update delay in ms, and the flags that run each alone",
     {"unpaced", "FRESHET", "limit", "x best"},
     is_random_link,
     link_row},
    {"Real time against virtual time: p99 update delay in ms, then kbit/s delivered",
     {"real", "virtual", "change", "in 20%", "real", "virtual", "change", "in 20%"},
     ran_both_ways,
     agreement_row},
};

static void print_heading(const Table *table) {
    printf("\n%s\n%-29s", table->title, "");
    for (size_t i = 0; i < COLUMNS_MAX && table->columns[i]; i++) printf(" %8s", table->columns[i]);
    putchar('\n');
}

static void print_table(const Table *table, const Plan *plan) {
    size_t rows = 0;
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (!table->has_row(trial)) continue;
        if (!rows++) print_heading(table);
        printf("%-29s", trial_name(trial).text);
        table->row(trial, plan);
        putchar('\n');
    }
}

static void print_distribution(const Plan *plan) {
    Distribution found = distribution_of(plan);
    if (found.links.count) {
        printf("\n%zu random links against the better of limit and unpaced: median %.2f, 95th "
               "percentile %.2f, worst %.2f\n",
               found.links.count, found.median, found.p95, found.worst);
        print_flags(found.links.items[found.links.count - 1].trial, plan);
        putchar('\n');
    }
    if (found.dead.count)
        printf("\nLinks on which no sender could connect, or nothing in view changed: %zu\n",
               found.dead.count);
    for (size_t i = 0; i < found.dead.count; i++) {
        print_flags(found.dead.items[i], plan);
        putchar('\n');
    }
    distribution_free(&found);
}

static void print_verdicts(const Verdicts *verdicts) {
    if (verdicts->count) printf("\nTargets\n%-68s %8s %11s\n", "", "measured", "target");
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        printf("%-68s %8.4g %s %8.4g %-6s %s\n", verdict->name, verdict->measured,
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
    print_distribution(plan);
    print_verdicts(verdicts);
}
