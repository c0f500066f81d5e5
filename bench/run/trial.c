#include "bench/run/trial.h"

#include <string.h>

const char *const SENDER_NAMES[] = {"relay", "unpaced", "freshet", "limit"};

const char *const TRIAL_KIND_NAMES[] = {"matrix", "loss-sweep",    "rate-sweep", "hot-entity",
                                        "idle",   "slow-neighbor", "endurance",  "browser"};

const Trial *plan_find(const Plan *plan, TrialKind kind, const char *workload, const char *link) {
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (trial->kind == kind && !strcmp(trial->workload->name, workload) &&
            !strcmp(trial->link_name, link))
            return trial;
    }
    return NULL;
}

void trial_free(Trial *trial) {
    for (Sender sender = 0; sender < SENDER_COUNT; sender++) measures_free(&trial->senders[sender]);
    command_measures_free(&trial->commands);
}

void plan_free(Plan *plan) {
    for (size_t i = 0; i < plan->trials.count; i++) trial_free(&plan->trials.items[i]);
    free(plan->trials.items);
}
