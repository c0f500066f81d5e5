#include "bench/run/output.h"

#include "bench/run/ratios.h"

#include <inttypes.h>
#include <math.h>

/* One trial's cells in one table. A trial that fills in none has no row there. */
typedef struct Row {
    const Plan *plan;
    const Trial *trial;
    const Measures *freshet;
    Window window;
    Buffer heading, cells;
} Row;

static void cell(Row *row, const char *column, int decimals, double value) {
    buffer_printf(&row->heading, " %8s", column);
    if (isnan(value))
        buffer_printf(&row->cells, " %8s", "-");
    else
        buffer_printf(&row->cells, " %8.*f", decimals, value);
}

static void sender_cells(Row *row, Sender first) {
    for (Sender sender = first; sender < SENDER_COUNT; sender++)
        cell(row, sender == SENDER_FRESHET ? "FRESHET" : SENDER_NAMES[sender], 0,
             p99_in(&row->trial->senders[sender].delays_ms, row->window));
}

static void freshness_row(Row *row) {
    if (!row->freshet->taken || row->trial->kind > TRIAL_ARENA) return;
    Summary error = samples_summary(&row->freshet->position_errors, row->window);
    sender_cells(row, SENDER_RELAY);
    cell(row, "x limit", 2, times_limit(row->trial, &row->plan->setup));
    cell(row, "median", 0, samples_summary(&row->freshet->delays_ms, row->window).p50);
    cell(row, "err mean", 1, error.mean);
    cell(row, "err p99", 1, error.p99);
    cell(row, "fairness", 3, row->freshet->fairness);
}

static void bandwidth_row(Row *row) {
    if (!row->freshet->taken || row->trial->kind > TRIAL_ARENA) return;
    cell(row, "DOWN", 1, row->freshet->down.total);
    cell(row, "headers", 1, row->freshet->down.headers);
    cell(row, "state", 1, row->freshet->down.state);
    cell(row, "repeats", 1, row->freshet->down.repeats);
    cell(row, "lost", 1, row->freshet->down.undelivered);
    cell(row, "UP", 1, row->freshet->up.total);
    cell(row, "acks", 1, row->freshet->up.acks);
    cell(row, "record", 1, row->freshet->move_record_bytes);
}

static void command_row(Row *row) {
    const CommandMeasures *commands = &row->trial->commands;
    if (!commands->taken) return;
    cell(row, "p99 up", 0, p99_in(&commands->up_delays_ms, AFTER_WARM_UP));
    cell(row, "p99 down", 0, p99_in(&commands->down_delays_ms, AFTER_WARM_UP));
    cell(row, "sent", 0, commands->sent);
    cell(row, "faults", 0, commands->lost + commands->doubled + commands->reordered);
    cell(row, "dropouts", 0, commands->disconnects);
    cell(row, "cmd up", 1, commands->up.commands);
    cell(row, "all up", 1, commands->up.total);
    cell(row, "cmd down", 1, commands->down.commands);
}

static void action_row(Row *row) {
    const ActionMeasures *action = &row->trial->action;
    if (!action->taken) return;
    cell(row, "down", 1, action->down_kbit_per_s);
    cell(row, "up", 1, action->up_kbit_per_s);
    cell(row, "record", 1, action->move_record_bytes);
    cell(row, "presses", 0, action->presses);
    cell(row, "faults", 0, action->presses_lost + action->presses_doubled);
    cell(row, "wrong", 2, percent_of(action->mispredicted_ticks, action->ticks));
    cell(row, "hits", 1, percent_of(action->hits, action->shots));
    cell(row, "stale", 2, percent_of(action->stale_frames, action->frames));
    cell(row, "delay", 0, action->interpolation_ms);
    cell(row, "lead", 0, action->lead_ms);
}

static void battle_row(Row *row) {
    if (!trial_is_battle(row->trial)) return;
    const EventMeasures *expiring = &row->freshet->events[EVENTS_EXPIRING];
    Summary delay = samples_summary(&row->freshet->events[EVENTS_RELIABLE].delays_ms, row->window);
    Summary age = samples_summary(&expiring->delays_ms, row->window);
    cell(row, "STATE", 0, p99_in(&row->freshet->delays_ms, row->window));
    cell(row, "steer", 0, alone_p99_ms(row->trial, row->plan));
    cell(row, "x steer", 2, times_alone(row->trial, row->plan));
    cell(row, "rel p50", 0, delay.p50);
    cell(row, "rel p99", 0, delay.p99);
    cell(row, "faults", 0, measures_event_faults(row->freshet));
    cell(row, "resets", 0, row->freshet->resets);
    cell(row, "arrived", 1, events_arrived_percent(expiring));
    cell(row, "age p50", 0, age.p50);
    cell(row, "age p99", 0, age.p99);
}

static void load_row(Row *row) {
    if (row->trial->event_percent == 0) return;
    const EventMeasures *events = &row->freshet->events[EVENTS_RELIABLE];
    EventFlow flow = row->trial->events.flows[EVENTS_RELIABLE];
    cell(row, "STATE", 0, p99_in(&row->freshet->delays_ms, row->window));
    cell(row, "alone", 0, alone_p99_ms(row->trial, row->plan));
    cell(row, "x alone", 2, times_alone(row->trial, row->plan));
    cell(row, "limit", 0, p99_in(&row->trial->senders[SENDER_LIMIT].delays_ms, row->window));
    cell(row, "bytes", 0, flow.size_bytes);
    cell(row, "offered", 1, flow_kbit_per_s(flow));
    cell(row, "goodput", 1, events->goodput_kbit_per_s);
    cell(row, "p99", 0, p99_in(&events->delays_ms, row->window));
    cell(row, "faults", 0, measures_event_faults(row->freshet));
    cell(row, "resets", 0, row->freshet->resets);
}

static void link_row(Row *row) {
    sender_cells(row, SENDER_UNPACED);
    cell(row, "x best", 2, times_best(row->trial, &row->plan->setup));
    buffer_append_text(&row->cells, "  ");
    trial_write_flags(&row->cells, row->trial, &row->plan->setup);
}

static void comparison_cells(Row *row, Comparison comparison, int decimals) {
    cell(row, "real", decimals, comparison.real);
    cell(row, "virtual", decimals, comparison.simulated);
    buffer_printf(&row->heading, " %8s %8s", "change", "in 20%");
    buffer_printf(&row->cells, " %+7.0f%% %8s", comparison.difference_percent,
                  comparison.agrees ? "met" : "MISSED");
}

static void agreement_row(Row *row) {
    if (!row->trial->simulated.taken) return;
    Agreement agreement = agreement_of(row->trial, row->window);
    comparison_cells(row, agreement.p99_ms, 0);
    comparison_cells(row, agreement.kbit_per_s, 1);
}

typedef struct Table {
    void (*fill)(Row *row);
    const char *title;
    TrialKind only; /* Zero is every kind. */
} Table;

/* clang-format off */
static const Table TABLES[] = {
    {freshness_row, .title = "Update delay in ms: "
        "each sender's p99, then Freshet's median, position error and fairness"},
    {bandwidth_row, .title = "Freshet's bandwidth in kbit/s, for a client that only watches; "
        "a movement record in bytes"},
    {command_row, .title = "Commands: "
        "p99 delay in ms; lost, doubled or reordered; kbit/s of commands, and of all going up"},
    {action_row, .title = "Action, for a player: kbit/s; a record in bytes; "
        "% of ticks mispredicted, of shots that hit and of stale frames; ms"},
    {battle_row, .title = "Battle: "
        "p99 of state in ms; reliable events' delay; expiring ones' share in % and age in ms"},
    {load_row, .title = "Reliable events at a share of the link's kbit/s: "
        "p99 of state in ms; their size, kbit/s and p99 delay"},
    {link_row, .title = "Weak links: "
        "p99 update delay in ms, and the flags that run each alone", TRIAL_WEAK_LINK},
    {link_row, .title = "Random links: "
        "p99 update delay in ms, and the flags that run each alone", TRIAL_RANDOM_LINK},
    {agreement_row, .title = "Real time against virtual time: "
        "p99 update delay in ms, then kbit/s delivered"},
};
/* clang-format on */

static void write_table(Buffer *out, const Table *table, const Plan *plan) {
    size_t rows = 0;
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        Row row = {plan, trial, &trial->senders[SENDER_FRESHET],
                   .window = measured_window(&plan->setup)};
        if (!table->only || table->only == trial->kind) table->fill(&row);
        if (!row.cells.size) continue;
        if (!rows++)
            buffer_printf(out, "\n%s\n%-29s%s\n", table->title, "", buffer_text(&row.heading));
        buffer_printf(out, "%-29s%s\n", trial_name(trial).text, buffer_text(&row.cells));
        buffer_free(&row.heading);
        buffer_free(&row.cells);
    }
}

static void write_flags(Buffer *out, const Trial *trial, const Plan *plan) {
    buffer_append_text(out, "  ");
    trial_write_flags(out, trial, &plan->setup);
    buffer_append_text(out, "\n");
}

static void write_distribution(Buffer *out, const Plan *plan) {
    Distribution found = distribution_of(plan);
    if (found.links.count) {
        buffer_printf(out,
                      "\n%zu random links against the better of limit and unpaced: median %.2f, "
                      "95th percentile %.2f, worst %.2f\n",
                      found.links.count, found.median, found.p95, found.worst);
        write_flags(out, found.worst_trial, plan);
    }
    if (found.dead.count)
        buffer_printf(out,
                      "\nLinks on which no sender could connect, or nothing in view changed: %zu\n",
                      found.dead.count);
    for (size_t i = 0; i < found.dead.count; i++) write_flags(out, found.dead.items[i], plan);
    distribution_free(&found);
}

void write_tables(Buffer *out, const Plan *plan, const Verdicts *verdicts) {
    const Setup *setup = &plan->setup;
    buffer_printf(out, "%s in %s time: %g s a run, the first %d s left out, seed %" PRIu64 "\n",
                  setup->game_name, setup->realtime ? "real" : "virtual", setup->seconds,
                  WARM_UP_SECONDS, setup->seed);
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) write_table(out, &TABLES[i], plan);
    write_distribution(out, plan);
    if (verdicts->count)
        buffer_printf(out, "\nTargets\n%-68s %8s %11s\n", "", "measured", "target");
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        buffer_printf(out, "%-68s %8.4g %s %8.4g %-6s %s\n", verdict->name, verdict->measured,
                      verdict->at_least ? ">=" : "<=", verdict->target, verdict->unit,
                      verdict->met ? "met" : "MISSED");
    }
}
