#include "bench/run/targets.h"

#include "bench/run/agreement.h"
#include "bench/run/families.h"

#include <math.h>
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

static double p99_ms(const Trial *trial, Sender sender, Window window) {
    return samples_summary(&trial->senders[sender].delays_ms, window).p99;
}

static void judge_freshness(Verdicts *verdicts, const Plan *plan) {
    for (size_t i = 0; i < COUNT_OF(FRESHNESS); i++) {
        const FreshnessTarget *row = &FRESHNESS[i];
        const Trial *trial = plan_find(plan, TRIAL_MATRIX, row->workload, row->link);
        if (!trial || (row->times_limit > 0 && !trial->senders[SENDER_LIMIT].taken)) continue;
        Window window = row->window.to_seconds > 0 ? row->window : measured_window(&plan->setup);
        char name[VERDICT_NAME_BYTES];
        snprintf(name, sizeof name, "p99 delay: %s, %s%s", row->workload, row->link,
                 row->when ? row->when : "");
        judge_at_most(verdicts, name, "ms", p99_ms(trial, SENDER_FRESHET, window),
                      row->times_limit > 0 ? row->times_limit * p99_ms(trial, SENDER_LIMIT, window)
                                           : row->p99_ms);
    }
}

static void judge_browser(Verdicts *verdicts, const Plan *plan) {
    const Trial *trial = plan_find(plan, TRIAL_BROWSER, "steer", "slow");
    if (!trial || !trial->senders[SENDER_FRESHET].taken) return;
    judge_at_most(verdicts, "p99 delay: steer, slow, a browser over TCP", "ms",
                  p99_ms(trial, SENDER_FRESHET, measured_window(&plan->setup)), 1200);
    judge_at_most(verdicts, "the browser's p99 from 50 to 60 s, against 5 to 15 s", "ms",
                  p99_ms(trial, SENDER_FRESHET, (Window){50, 60}),
                  p99_ms(trial, SENDER_FRESHET, (Window){5, 15}));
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
    char name[VERDICT_NAME_BYTES];
    snprintf(name, sizeof name, "p99 command delay, the slower way: %s, %s", row->workload,
             row->link);
    judge_at_most(verdicts, name, "ms",
                  fmax(samples_summary(&trial->commands.up_delays_ms, window).p99,
                       samples_summary(&trial->commands.down_delays_ms, window).p99),
                  row->p99_ms);
}

static void judge_event_delay(Verdicts *verdicts, const Plan *plan, const CommandTarget *row) {
    const Trial *trial = plan_find(plan, TRIAL_MATRIX, "battle", row->link);
    if (!trial) return;
    const EventMeasures *events = &trial->senders[SENDER_FRESHET].events[EVENTS_RELIABLE];
    char name[VERDICT_NAME_BYTES];
    snprintf(name, sizeof name, "p99 delay of reliable events: battle, %s", row->link);
    judge_at_most(verdicts, name, "ms",
                  samples_summary(&events->delays_ms, measured_window(&plan->setup)).p99,
                  row->p99_ms);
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
    char name[VERDICT_NAME_BYTES];
    snprintf(name, sizeof name, "commands lost, doubled or reordered, of %.0f", sent);
    /* In real time, not every row has a talker. */
    if (sent > 0 || (may_talk && !plan->setup.realtime))
        judge_at_most(verdicts, name, "", sent > 0 ? faults : NAN, 0);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        judge_command_delay(verdicts, plan, &COMMANDS[i]);
    const Trial *endurance = plan_find(plan, TRIAL_ENDURANCE, "world", "30% loss");
    if (endurance)
        judge_at_most(verdicts, "disconnects in forty 10-minute runs at 30% loss", "",
                      endurance->commands.disconnects, 0);
}

static void judge_sharing(Verdicts *verdicts, const Plan *plan) {
    const Trial *hot = plan_find(plan, TRIAL_HOT_ENTITY, "steer", "slow");
    const Trial *alone = plan_find(plan, TRIAL_MATRIX, "steer", "lan");
    const Trial *beside = plan_find(plan, TRIAL_SLOW_NEIGHBOR, "steer", "lan");
    Window window = measured_window(&plan->setup);
    if (hot)
        judge_at_least(verdicts, "fairness on slow, with one entity at 60 Hz", "",
                       hot->senders[SENDER_FRESHET].fairness, 0.99);
    if (alone && beside)
        judge_at_most(verdicts, "change in a fast client's p99 beside a slow one", "%",
                      100 * fabs(p99_ms(beside, SENDER_FRESHET, window) /
                                     p99_ms(alone, SENDER_FRESHET, window) -
                                 1),
                      5);
}

static void judge_size(Verdicts *verdicts, const Plan *plan) {
    const Trial *crowd = plan_find(plan, TRIAL_MATRIX, "crowd", "lan");
    const Trial *steer = plan_find(plan, TRIAL_MATRIX, "steer", "lan");
    const Trial *idle = plan_find(plan, TRIAL_IDLE, "crowd", "lan");
    if (crowd) {
        judge_at_most(verdicts, "movement record: crowd, lan", "B",
                      crowd->senders[SENDER_FRESHET].move_record_bytes, 10);
        judge_at_most(verdicts, "bandwidth down: crowd, lan", "kbit/s",
                      crowd->senders[SENDER_FRESHET].down.total, 15);
    }
    if (steer) {
        judge_at_most(verdicts, "movement record: steer, lan", "B",
                      steer->senders[SENDER_FRESHET].move_record_bytes, 10);
        judge_at_most(verdicts, "bandwidth down: steer, lan", "kbit/s",
                      steer->senders[SENDER_FRESHET].down.total, 80);
    }
    if (idle)
        judge_at_most(
            verdicts, "bandwidth of an idle world, both ways", "kbit/s",
            idle->senders[SENDER_FRESHET].down.total + idle->senders[SENDER_FRESHET].up.total, 1);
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
    char name[VERDICT_NAME_BYTES];
    snprintf(name, sizeof name, "p99 delays over %d%% from virtual time's, of %u",
             AGREEMENT_PERCENT, rows);
    judge_at_most(verdicts, name, "", other_delay, 0);
    snprintf(name, sizeof name, "bandwidths over %d%% from virtual time's, of %u",
             AGREEMENT_PERCENT, rows);
    judge_at_most(verdicts, name, "", other_bandwidth, 0);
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
    if (plan->setup.seconds != STANDARD_SECONDS) return verdicts;
    if (is_standard(plan)) {
        judge_freshness(&verdicts, plan);
        judge_browser(&verdicts, plan);
        judge_sharing(&verdicts, plan);
        judge_commands(&verdicts, plan);
        judge_size(&verdicts, plan);
        for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
            judge_event_delay(&verdicts, plan, &COMMANDS[i]);
    }
    judge_families(&verdicts, plan);
    return verdicts;
}
