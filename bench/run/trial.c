#include "bench/run/trial.h"

#include "bench/link/arguments.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const SENDER_NAMES[] = {"relay", "unpaced", "freshet", "limit"};

const char *const TRIAL_KIND_NAMES[] = {"matrix", "loss-sweep",    "rate-sweep", "hot-entity",
                                        "idle",   "slow-neighbor", "endurance",  "browser",
                                        "arena",  "weak-link",     "event-load", "random-link"};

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
    bool is_special = trial->kind > TRIAL_RATE_SWEEP && trial->kind <= TRIAL_ARENA;
    snprintf(name.text, sizeof name.text, "%s, %s%s%s", trial->workload->name, trial->link_name,
             is_special ? ", " : "", is_special ? TRIAL_KIND_NAMES[trial->kind] : "");
    return name;
}

void trial_write_flags(Buffer *out, const Trial *trial, const Setup *setup) {
    buffer_printf(out, "--workload %s", trial->workload->name);
    link_write_flags(out, &trial->link);
    if (trial->event_percent > 0)
        buffer_printf(out, " --events %.15g --event-bytes %u", trial->event_percent,
                      trial->events.flows[EVENTS_RELIABLE].size_bytes);
    buffer_printf(out, " --seed %" PRIu64, setup->seed + trial->added_seed);
    if (trial->is_lean) buffer_append_text(out, " --lean");
    if (strcmp(setup->game_name, "nanommo") != 0)
        buffer_printf(out, " --game %s", setup->game_name);
    if (setup->players) buffer_printf(out, " --players %u", setup->players);
    if (setup->group_size) buffer_printf(out, " --group %u", setup->group_size);
    if (setup->join_json) buffer_printf(out, " --join '%s'", setup->join_json);
    if (setup->seconds != STANDARD_SECONDS) buffer_printf(out, " --seconds %.15g", setup->seconds);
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
    measures_free(&trial->alone);
    measures_free(&trial->simulated);
    free(trial->commands.up_delays_ms.items);
    free(trial->commands.down_delays_ms.items);
}

void plan_free(Plan *plan) {
    for (size_t i = 0; i < plan->trials.count; i++) trial_free(&plan->trials.items[i]);
    free(plan->trials.items);
}
