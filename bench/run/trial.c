#include "bench/run/trial.h"

#include <stdio.h>
#include <string.h>

const char *const SENDER_NAMES[] = {"relay", "unpaced", "freshet", "limit"};

const char *const TRIAL_KIND_NAMES[] = {"matrix", "loss-sweep",    "rate-sweep", "hot-entity",
                                        "idle",   "slow-neighbor", "endurance",  "browser"};

/* Leaves room for the streams, and stays within what `bots --seed` takes. */
static uint64_t first_stream(const Setup *setup) {
    return (setup->seed << 16) % (UINT64_C(1) << 53);
}

BotOptions setup_bot_options(const Setup *setup, const Workload *workload, const char *prefix,
                             size_t index) {
    return (BotOptions){.workload = workload,
                        .prefix = prefix,
                        .join_json = setup->join_json,
                        .index = (uint32_t)index,
                        .group_size = setup->group_size,
                        .seed = first_stream(setup)};
}

LinkOptions seeded_link(const Setup *setup, LinkOptions link, const Timeline *timeline,
                        uint64_t stream) {
    link.seed = first_stream(setup) | stream;
    link.start = timeline->start;
    return link;
}

TrialName trial_name(const Trial *trial) {
    TrialName name;
    bool is_special = trial->kind > TRIAL_RATE_SWEEP;
    snprintf(name.text, sizeof name.text, "%s, %s%s%s", trial->workload->name, trial->link_name,
             is_special ? ", " : "", is_special ? TRIAL_KIND_NAMES[trial->kind] : "");
    return name;
}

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
    measures_free(&trial->simulated);
    command_measures_free(&trial->commands);
}

void plan_free(Plan *plan) {
    for (size_t i = 0; i < plan->trials.count; i++) trial_free(&plan->trials.items[i]);
    free(plan->trials.items);
}
