#include "bench/run/plan.h"

#include <stdio.h>

static const double SWEPT_LOSS_PERCENT[] = {0, 1, 5, 10, 20, 30};
static const double SWEPT_KBIT_PER_S[] = {8, 12, 16, 24, 32, 48, 64, 96, 128, 256};

static Trial *add(Plan *plan, TrialKind kind, const char *workload, const char *link_name,
                  LinkOptions link) {
    Trial trial = {.kind = kind, .workload = workload_named(workload), .link = link};
    snprintf(trial.link_name, sizeof trial.link_name, "%s", link_name);
    ARRAY_PUSH(plan->trials, trial);
    return &plan->trials.items[plan->trials.count - 1];
}

static Trial *add_on(Plan *plan, TrialKind kind, const char *workload, const char *link_name) {
    return add(plan, kind, workload, link_name, link_catalog_find(link_name)->options);
}

static void add_matrix_row(Plan *plan, const char *workload, const LinkArguments *link) {
    if (link_is_altered(link))
        add(plan, TRIAL_MATRIX, workload, "custom", link_options_from(link, link->name));
    else if (link->name)
        add(plan, TRIAL_MATRIX, workload, link->name, link_options_from(link, link->name));
    else
        for (const NamedLink *named = LINK_CATALOG; named->name; named++)
            add_on(plan, TRIAL_MATRIX, workload, named->name);
}

static void add_loss_sweep(Plan *plan, const char *workload) {
    for (size_t i = 0; i < COUNT_OF(SWEPT_LOSS_PERCENT); i++) {
        Trial *trial = add_on(plan, TRIAL_LOSS_SWEEP, workload, "mobile");
        trial->link.loss_percent = SWEPT_LOSS_PERCENT[i];
        snprintf(trial->link_name, sizeof trial->link_name, "%g%% loss", SWEPT_LOSS_PERCENT[i]);
    }
}

static void add_rate_sweep(Plan *plan) {
    for (size_t i = 0; i < COUNT_OF(SWEPT_KBIT_PER_S); i++) {
        Trial *trial = add_on(plan, TRIAL_RATE_SWEEP, "steer", "slow");
        trial->link.rate_kbit_per_s = SWEPT_KBIT_PER_S[i];
        snprintf(trial->link_name, sizeof trial->link_name, "%g kbit/s", SWEPT_KBIT_PER_S[i]);
    }
}

static void add_endurance(Plan *plan) {
    Trial *trial = add_on(plan, TRIAL_ENDURANCE, "world", "lossy");
    trial->link.loss_percent = 30;
    snprintf(trial->link_name, sizeof trial->link_name, "30%% loss");
}

void plan_trials(Plan *plan, const char *workload, const LinkArguments *link) {
    for (const Workload *each = WORKLOADS; each->name; each++)
        if (!workload || each == workload_named(workload)) add_matrix_row(plan, each->name, link);
    if (plan->setup.realtime && !plan->setup.via.port &&
        plan_find(plan, TRIAL_MATRIX, "steer", "slow"))
        add_on(plan, TRIAL_BROWSER, "steer", "slow")->link.stream = true;
    if (workload || link->name || link_is_altered(link)) return;

    add_loss_sweep(plan, "crowd");
    add_loss_sweep(plan, "steer");
    add_rate_sweep(plan);
    if (plan->setup.realtime) return;
    add_on(plan, TRIAL_HOT_ENTITY, "steer", "slow");
    add_on(plan, TRIAL_IDLE, "crowd", "lan");
    add_on(plan, TRIAL_SLOW_NEIGHBOR, "steer", "lan");
    add_endurance(plan);
}
