#include "bench/run/targets.h"

#include "bench/run/ratios.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct FreshnessTarget {
    const char *workload, *link, *when;
    Window window;      /* Zero for the whole run. */
    double p99_ms;      /* Or else... */
    double times_limit; /* ...against the limit that the same run measured. */
} FreshnessTarget;

static const FreshnessTarget FRESHNESS[] = {
    {"crowd", "lan", .p99_ms = 60},
    {"crowd", "mobile", .p99_ms = 200},
    {"crowd", "lossy", .p99_ms = 300},
    {"crowd", "trickle", .p99_ms = 350},
    {"steer", "slow", .p99_ms = 400},
    {"steer", "trickle", .p99_ms = 1200},
    {"steer", "awful", .p99_ms = 1900},
    {"steer", "policed", .p99_ms = 450},
    {"steer", "step", ", from 3 s after the fall", {23, 40}, .p99_ms = 700},
    {"steer", "step", ", from 5 s after the rise", {45, 60}, .p99_ms = 150},
    {"steer", "bursty", " (1.5 x limit)", .times_limit = 1.5},
    {"steer", "handover", ", from 5 s after (1.5 x limit)", {25, 60}, .times_limit = 1.5},
};

typedef struct CommandTarget {
    const char *workload, *link;
    double p99_ms;
} CommandTarget;

static const CommandTarget COMMANDS[] = {{"steer", "slow", 300}, {"steer", "lossy", 500}};

void verdicts_add(Verdicts *verdicts, Verdict verdict, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(verdict.name, sizeof verdict.name, format, values);
    va_end(values);
    verdict.met =
        verdict.at_least ? verdict.measured >= verdict.target : verdict.measured <= verdict.target;
    ARRAY_PUSH(*verdicts, verdict);
}

/* NULL if the plan has no such trial. */
static const Measures *freshet_in(const Plan *plan, TrialKind kind, const char *workload,
                                  const char *link) {
    const Trial *trial = plan_find(plan, kind, workload, link);
    return trial ? &trial->senders[SENDER_FRESHET] : NULL;
}

static void judge_freshness(Verdicts *verdicts, const Plan *plan, const FreshnessTarget *row) {
    const Trial *trial = plan_find(plan, TRIAL_MATRIX, row->workload, row->link);
    if (!trial || (row->times_limit > 0 && !trial->senders[SENDER_LIMIT].taken)) return;
    Window window = row->window.to_seconds > 0 ? row->window : measured_window(&plan->setup);
    double limit_ms = p99_in(&trial->senders[SENDER_LIMIT].delays_ms, window);
    AT_MOST(p99_in(&trial->senders[SENDER_FRESHET].delays_ms, window),
            row->times_limit > 0 ? row->times_limit * limit_ms : row->p99_ms, "ms",
            "p99 delay: %s, %s%s", row->workload, row->link, row->when ? row->when : "");
}

static void judge_browser(Verdicts *verdicts, const Plan *plan) {
    const Measures *browser = freshet_in(plan, TRIAL_BROWSER, "steer", "slow");
    if (!browser || !browser->taken) return;
    AT_MOST(p99_ms_of(browser, &plan->setup), 1200, "ms",
            "p99 delay: steer, slow, a browser over TCP");
    AT_MOST(p99_in(&browser->delays_ms, (Window){50, 60}),
            p99_in(&browser->delays_ms, (Window){5, 15}), "ms",
            "the browser's p99 from 50 to 60 s, against 5 to 15 s");
}

static double first_view_ms(const Measures *measures) {
    return measures->first_view_ms > 0 ? measures->first_view_ms : NAN;
}

static void judge_first_view(Verdicts *verdicts, const Plan *plan) {
    const Measures *browser = freshet_in(plan, TRIAL_BROWSER, "steer", "trickle");
    const Measures *native = freshet_in(plan, TRIAL_MATRIX, "steer", "trickle");
    if (!browser || !native || !browser->taken) return;
    const Window start = {0, 15};
    AT_MOST(first_view_ms(browser), 1.5 * first_view_ms(native), "ms",
            "a browser's first full view: steer, trickle (1.5 x native)");
    AT_MOST(p99_in(&browser->delays_ms, start), 1.5 * p99_in(&native->delays_ms, start), "ms",
            "that browser's p99 in its first 15 s (1.5 x native)");
}

bool has_command_target(const Trial *trial) {
    for (size_t i = 0; trial->kind == TRIAL_MATRIX && i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(trial->workload->name, COMMANDS[i].workload) &&
            !strcmp(trial->link_name, COMMANDS[i].link))
            return true;
    return false;
}

static void judge_command_delay(Verdicts *verdicts, const Plan *plan, const CommandTarget *row) {
    const Trial *trial = plan_find(plan, TRIAL_MATRIX, row->workload, row->link);
    if (!trial || !trial_may_talk(trial) || (plan->setup.realtime && !trial->commands.taken))
        return;
    Window window = measured_window(&plan->setup);
    AT_MOST(fmax(p99_in(&trial->commands.up_delays_ms, window),
                 p99_in(&trial->commands.down_delays_ms, window)),
            row->p99_ms, "ms", "p99 command delay, the slower way: %s, %s", row->workload,
            row->link);
}

static void judge_event_delay(Verdicts *verdicts, const Plan *plan, const CommandTarget *row) {
    const Measures *battle = freshet_in(plan, TRIAL_MATRIX, "battle", row->link);
    if (battle)
        AT_MOST(p99_in(&battle->events[EVENTS_RELIABLE].delays_ms, measured_window(&plan->setup)),
                row->p99_ms, "ms", "p99 delay of reliable events: battle, %s", row->link);
}

static void judge_commands(Verdicts *verdicts, const Plan *plan) {
    double sent = 0, faults = 0;
    bool may_talk = false;
    for (size_t i = 0; i < plan->trials.count; i++) {
        const CommandMeasures *commands = &plan->trials.items[i].commands;
        may_talk |= trial_may_talk(&plan->trials.items[i]);
        sent += commands->sent;
        faults += commands->lost + commands->doubled + commands->reordered;
    }
    /* In real time, not every row has a talker. */
    if (sent > 0 || (may_talk && !plan->setup.realtime))
        AT_MOST(sent > 0 ? faults : NAN, 0, "", "commands lost, doubled or reordered, of %.0f",
                sent);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        judge_command_delay(verdicts, plan, &COMMANDS[i]);
    const Trial *endurance = plan_find(plan, TRIAL_ENDURANCE, "world", "30% loss");
    if (endurance)
        AT_MOST(endurance->commands.disconnects, 0, "",
                "disconnects in forty 10-minute runs at 30%% loss");
}

static void judge_sharing(Verdicts *verdicts, const Plan *plan) {
    const Measures *hot = freshet_in(plan, TRIAL_HOT_ENTITY, "steer", "slow");
    const Measures *alone = freshet_in(plan, TRIAL_MATRIX, "steer", "lan");
    const Measures *beside = freshet_in(plan, TRIAL_SLOW_NEIGHBOR, "steer", "lan");
    if (hot)
        verdicts_add(verdicts, (Verdict){hot->fairness, 0.99, "", .at_least = true},
                     "fairness on slow, with one entity at 60 Hz");
    if (alone && beside)
        AT_MOST(100 * fabs(p99_ms_of(beside, &plan->setup) / p99_ms_of(alone, &plan->setup) - 1), 5,
                "%", "change in a fast client's p99 beside a slow one");
}

static void judge_size(Verdicts *verdicts, const Plan *plan, const char *workload,
                       double kbit_per_s) {
    const Measures *found = freshet_in(plan, TRIAL_MATRIX, workload, "lan");
    if (!found) return;
    AT_MOST(found->move_record_bytes, 10, "B", "movement record: %s, lan", workload);
    AT_MOST(found->down.total, kbit_per_s, "kbit/s", "bandwidth down: %s, lan", workload);
}

static void judge_idling(Verdicts *verdicts, const Plan *plan) {
    const Measures *idle = freshet_in(plan, TRIAL_IDLE, "crowd", "lan");
    if (idle)
        AT_MOST(idle->down.total + idle->up.total, 1, "kbit/s",
                "bandwidth of an idle world, both ways");
}

static void judge_agreement(Verdicts *verdicts, const Plan *plan) {
    unsigned rows = 0, other_delay = 0, other_bandwidth = 0;
    for (size_t i = 0; i < plan->trials.count; i++) {
        if (!plan->trials.items[i].simulated.taken) continue;
        Agreement agreement = agreement_of(&plan->trials.items[i], measured_window(&plan->setup));
        rows++;
        other_delay += !agreement.p99_ms.agrees;
        other_bandwidth += !agreement.kbit_per_s.agrees;
    }
    if (!rows) return;
    AT_MOST(other_delay, 0, "", "p99 delays over %d%% from virtual time's, of %u",
            AGREEMENT_PERCENT, rows);
    AT_MOST(other_bandwidth, 0, "", "bandwidths over %d%% from virtual time's, of %u",
            AGREEMENT_PERCENT, rows);
}

static void judge_random_links(Verdicts *verdicts, const Plan *plan) {
    Distribution found = distribution_of(plan);
    size_t count = found.links.count;
    distribution_free(&found);
    if (!count) return;
    AT_MOST(found.p95, 1.5, "x", "%zu random links against the best: 95th percentile", count);
    AT_MOST(found.worst, 2, "x", "%zu random links against the best: %s", count,
            trial_name(found.worst_trial).text);
}

static bool is_standard(const Plan *plan) {
    const Setup *setup = &plan->setup;
    for (size_t i = 0; i < plan->trials.count; i++)
        if (plan->trials.items[i].kind == TRIAL_MATRIX && plan->trials.items[i].event_percent > 0)
            return false;
    return setup->game && !setup->players && !strcmp(setup->game_name, "nanommo");
}

Verdicts judge(const Plan *plan) {
    Verdicts verdicts = {0};
    judge_agreement(&verdicts, plan);
    judge_first_view(&verdicts, plan);
    if (plan->setup.seconds != STANDARD_SECONDS) return verdicts;
    if (is_standard(plan)) {
        for (size_t i = 0; i < COUNT_OF(FRESHNESS); i++)
            judge_freshness(&verdicts, plan, &FRESHNESS[i]);
        judge_browser(&verdicts, plan);
        judge_sharing(&verdicts, plan);
        judge_commands(&verdicts, plan);
        judge_size(&verdicts, plan, "crowd", 15);
        judge_size(&verdicts, plan, "steer", 80);
        judge_idling(&verdicts, plan);
        for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
            judge_event_delay(&verdicts, plan, &COMMANDS[i]);
    }
    if (!plan->setup.players) judge_action(&verdicts, plan);
    judge_families(&verdicts, plan);
    judge_random_links(&verdicts, plan);
    return verdicts;
}
