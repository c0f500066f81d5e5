#include "bench/run/families.h"

#include "bench/run/ratios.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Up to this share of a link, events fit beside state's quarter and everybody's headers. */
static const double FITTING_PERCENT = 50;

static bool is_on(const Trial *trial, const char *link) {
    return (trial->kind == TRIAL_MATRIX || trial->kind == TRIAL_ARENA) &&
           !strcmp(trial->link_name, link);
}

static bool has_limit(const Trial *trial) {
    return trial->senders[SENDER_LIMIT].taken && trial->event_percent == 0;
}

static bool is_steady(const Trial *trial) {
    const char *const links[] = {"lan", "mobile", "lossy", "slow", "trickle", "awful", "policed"};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        if (is_on(trial, links[i])) return has_limit(trial);
    return false;
}

static bool is_step(const Trial *trial) {
    return is_on(trial, "step") && has_limit(trial);
}

static bool is_bursty(const Trial *trial) {
    return is_on(trial, "bursty") && has_limit(trial);
}

static bool sweeps_loss(const Trial *trial) {
    return trial->kind == TRIAL_LOSS_SWEEP && has_limit(trial);
}

static bool sweeps_rate(const Trial *trial) {
    return trial->kind == TRIAL_RATE_SWEEP && has_limit(trial);
}

static bool is_battle(const Trial *trial) {
    return trial_is_battle(trial) && trial->kind == TRIAL_MATRIX;
}

static bool is_loaded(const Trial *trial) {
    return trial->event_percent > 0;
}

static bool has_fitting_load(const Trial *trial) {
    return is_loaded(trial) && trial->event_percent <= FITTING_PERCENT;
}

static double against_limit(const Trial *trial, const Plan *plan) {
    return times_limit(trial, &plan->setup);
}

static double goodput_percent(const Trial *trial, const Plan *plan) {
    (void)plan;
    double owed_kbit_per_s =
        trial->link.rate_kbit_per_s * fmin(trial->event_percent, FITTING_PERCENT) / 100;
    return 100 * trial->senders[SENDER_FRESHET].events[EVENTS_RELIABLE].goodput_kbit_per_s /
           owed_kbit_per_s;
}

static double resets(const Trial *trial, const Plan *plan) {
    (void)plan;
    return trial->senders[SENDER_FRESHET].resets;
}

static double faults(const Trial *trial, const Plan *plan) {
    (void)plan;
    return measures_event_faults(&trial->senders[SENDER_FRESHET]);
}

typedef struct Family {
    const char *name, *unit;
    bool (*has)(const Trial *trial);
    double (*measure)(const Trial *trial, const Plan *plan);
    double target;
    bool at_least;
    bool needs_alone; /* Which real time does not always have. */
} Family;

static const Family FAMILIES[] = {
    {"steady links against limit", "x", is_steady, against_limit, .target = 1.2},
    {"step against limit", "x", is_step, against_limit, .target = 1.5},
    {"bursty against limit", "x", is_bursty, against_limit, .target = 1.5},
    {"loss sweep against limit", "x", sweeps_loss, against_limit, .target = 1.5},
    {"rate sweep against limit", "x", sweeps_rate, against_limit, .target = 1.5},
    {"battle's state against steer's", "x", is_battle, times_alone, 2, .needs_alone = true},
    {"state beside events, against alone", "x", is_loaded, times_alone, 1.5, .needs_alone = true},
    {"goodput, of the load or half the link", "%", is_loaded, goodput_percent, 90,
     .at_least = true},
    {"resets under loads that fit", "", has_fitting_load, resets, .target = 0},
    {"event faults and dropouts", "", trial_has_events, faults, .target = 0},
};

static void judge_family(Verdicts *verdicts, const Plan *plan, const Family *family) {
    const Trial *worst = NULL;
    double worst_value = 0;
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (!family->has(trial)) continue;
        double value = family->measure(trial, plan);
        if (isnan(value) && family->needs_alone && plan->setup.realtime) continue;
        if (worst && !isnan(value) &&
            !(family->at_least ? value < worst_value : value > worst_value))
            continue;
        worst = trial;
        worst_value = value;
    }
    if (!worst) return;
    bool is_clean = !family->at_least && worst_value == 0;
    char name[VERDICT_NAME_BYTES];
    snprintf(name, sizeof name, "%s%s%s", family->name, is_clean ? "" : ": ",
             is_clean ? "" : trial_name(worst).text);
    (family->at_least ? judge_at_least : judge_at_most)(verdicts, name, family->unit, worst_value,
                                                        family->target);
}

static void judge_random_links(Verdicts *verdicts, const Plan *plan) {
    Distribution found = distribution_of(plan);
    if (found.links.count) {
        char name[VERDICT_NAME_BYTES];
        snprintf(name, sizeof name, "%zu random links against the best: 95th percentile",
                 found.links.count);
        judge_at_most(verdicts, name, "x", found.p95, 1.5);
        snprintf(name, sizeof name, "%zu random links against the best: %s", found.links.count,
                 trial_name(found.links.items[found.links.count - 1].trial).text);
        judge_at_most(verdicts, name, "x", found.worst, 2);
    }
    distribution_free(&found);
}

void judge_families(Verdicts *verdicts, const Plan *plan) {
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) judge_family(verdicts, plan, &FAMILIES[i]);
    judge_random_links(verdicts, plan);
}
