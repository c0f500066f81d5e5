#include "bench/run/plan.h"

#include "bench/link/assorted.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    STANDARD_RANDOM_LINKS = 200
};

static const double SWEPT_LOSS_PERCENT[] = {0, 1, 5, 10, 20, 30};
static const double SWEPT_KBIT_PER_S[] = {8, 12, 16, 24, 32, 48, 64, 96, 128, 256};
static const double LOAD_PERCENT[] = {4, 50, 150};
static const double LOADED_KBIT_PER_S[] = {64, 256, 1000, 10000};
static const double LOADED_RTT_MS[] = {30, 100, 300};
static const char *const MIXED_WORKLOADS[] = {"crowd", "steer", "world", "steer"};

typedef struct WeakLink {
    const char *name, *workload;
    LinkOptions link;
} WeakLink;

static const WeakLink WEAK_LINKS[] = {
    {"thin", "crowd", {.rate_kbit_per_s = 8, .rtt_ms = 150, .seed = 61}},
    {"thin lossy uplink",
     "steer",
     {.rate_kbit_per_s = 2000,
      .rtt_ms = 150,
      .jitter_ms = 5,
      .loss_percent = 10,
      .burst_packets = 3,
      .queue_bytes = 3000,
      .up.rate_kbit_per_s = 8,
      .seed = 33}},
    {"thin, far and lossy", "steer", {.rate_kbit_per_s = 16, .rtt_ms = 600, .loss_percent = 10}},
    {"short queue", "steer", {.rate_kbit_per_s = 32, .rtt_ms = 20, .queue_bytes = 600}},
    {"thin uplink", "steer", {.rate_kbit_per_s = 1000, .rtt_ms = 50, .up.rate_kbit_per_s = 4}},
    {"download",
     "steer",
     {.rate_kbit_per_s = 1000, .rtt_ms = 60, .queue_bytes = 64000, .bulk_transfer = true}},
    {"far", "steer", {.rate_kbit_per_s = 1000, .rtt_ms = 2000}},
    {"jitter",
     "steer",
     {.rate_kbit_per_s = 89,
      .rtt_ms = 201,
      .jitter_ms = 41,
      .loss_percent = 1,
      .burst_packets = 2,
      .seed = 841}},
};

static Trial *add(Plan *plan, TrialKind kind, const char *workload, const char *link_name,
                  LinkOptions link) {
    Trial trial = {.kind = kind, .workload = workload_named(workload), .link = link};
    if (trial.workload->has_events) trial.events = BATTLE_LOAD;
    snprintf(trial.link_name, sizeof trial.link_name, "%s", link_name);
    ARRAY_PUSH(plan->trials, trial);
    return &plan->trials.items[plan->trials.count - 1];
}

static Trial *add_on(Plan *plan, TrialKind kind, const char *workload, const char *link_name) {
    return add(plan, kind, workload, link_name, link_catalog_find(link_name)->options);
}

static void add_matrix_row(Plan *plan, const char *workload, const LinkArguments *link) {
    if (link->name || link_is_altered(link))
        add(plan, TRIAL_MATRIX, workload, link_is_altered(link) ? "custom" : link->name,
            link_options_from(link));
    else
        for (const NamedLink *named = LINK_CATALOG; named->name; named++)
            add_on(plan, TRIAL_MATRIX, workload, named->name);
}

static void set_loss(Trial *trial, double percent) {
    trial->link.loss_percent = percent;
    snprintf(trial->link_name, sizeof trial->link_name, "%g%% loss", percent);
}

static void add_loss_sweep(Plan *plan, const char *workload) {
    for (size_t i = 0; i < COUNT_OF(SWEPT_LOSS_PERCENT); i++)
        set_loss(add_on(plan, TRIAL_LOSS_SWEEP, workload, "mobile"), SWEPT_LOSS_PERCENT[i]);
}

static void add_rate_sweep(Plan *plan) {
    for (size_t i = 0; i < COUNT_OF(SWEPT_KBIT_PER_S); i++) {
        Trial *trial = add_on(plan, TRIAL_RATE_SWEEP, "steer", "slow");
        trial->link.rate_kbit_per_s = SWEPT_KBIT_PER_S[i];
        snprintf(trial->link_name, sizeof trial->link_name, "%g kbit/s", SWEPT_KBIT_PER_S[i]);
    }
}

static void add_arena(Plan *plan) {
    for (const Workload *workload = WORKLOADS; workload->name; workload++) {
        if (workload->has_events || workload->climbs) continue;
        for (const NamedLink *named = LINK_CATALOG; named->name; named++)
            add_on(plan, TRIAL_ARENA, workload->name, named->name);
    }
}

static void add_weak_links(Plan *plan) {
    for (const WeakLink *weak = WEAK_LINKS; weak < WEAK_LINKS + COUNT_OF(WEAK_LINKS); weak++)
        add(plan, TRIAL_WEAK_LINK, weak->workload, weak->name, weak->link)->added_seed =
            weak->link.seed;
}

static void load(Trial *trial, double percent, uint32_t size_bytes) {
    if (trial->link.rate_kbit_per_s == 0) usage_error("--events needs --rate or --link");
    EventFlow flow = flow_at_rate(trial->link.rate_kbit_per_s * percent / 100, size_bytes);
    if (flow.per_minute > EVENTS_PER_MINUTE_MAX)
        usage_error("--events comes to more than %d events a second on %s",
                    EVENTS_PER_MINUTE_MAX / 60, trial->link_name);
    trial->events.flows[EVENTS_RELIABLE] = flow;
    trial->event_percent = percent;
}

static void add_event_loads(Plan *plan, const char *workload, double kbit_per_s, double rtt_ms) {
    for (size_t i = 0; i < COUNT_OF(LOAD_PERCENT); i++) {
        Trial *trial = add(plan, TRIAL_EVENT_LOAD, workload, "",
                           (LinkOptions){.rate_kbit_per_s = kbit_per_s, .rtt_ms = rtt_ms});
        snprintf(trial->link_name, sizeof trial->link_name, "%g%% of %g, %g ms", LOAD_PERCENT[i],
                 kbit_per_s, rtt_ms);
        load(trial, LOAD_PERCENT[i], 0);
        trial->is_lean = true;
    }
}

/* In steer, state alone fills a slow link. In world, it never shows a pacer what a link can carry.
 */
static void add_event_sweep(Plan *plan) {
    for (size_t i = 0; i < COUNT_OF(LOADED_KBIT_PER_S); i++)
        for (size_t j = 0; j < COUNT_OF(LOADED_RTT_MS); j++) {
            add_event_loads(plan, "steer", LOADED_KBIT_PER_S[i], LOADED_RTT_MS[j]);
            add_event_loads(plan, "world", LOADED_KBIT_PER_S[i], LOADED_RTT_MS[j]);
        }
}

static void add_random_links(Plan *plan, const char *workload, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        uint64_t seed = plan->setup.seed + i;
        Trial *trial = add(plan, TRIAL_RANDOM_LINK,
                           workload ? workload : MIXED_WORKLOADS[i % COUNT_OF(MIXED_WORKLOADS)], "",
                           link_from_seed(seed));
        snprintf(trial->link_name, sizeof trial->link_name, "link %" PRIu64, seed);
        trial->added_seed = i;
        trial->is_lean = true;
    }
}

/* The battle game is nanommo with more, and has join arguments of its own. */
static bool can_have_events(const Setup *setup) {
    return setup->game && !strcmp(setup->game_name, "nanommo") && !setup->join_json;
}

static void add_matrix(Plan *plan, const char *workload, const LinkArguments *link) {
    for (const Workload *each = WORKLOADS; each->name; each++)
        if (workload ? each == workload_named(workload)
                     : !each->climbs && (!each->has_events || can_have_events(&plan->setup)))
            add_matrix_row(plan, each->name, link);
}

static void add_browsers(Plan *plan) {
    static const char *const links[] = {"slow", "trickle"};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        if (plan_find(plan, TRIAL_MATRIX, "steer", links[i]))
            add_on(plan, TRIAL_BROWSER, "steer", links[i]);
}

static void add_the_rest(Plan *plan) {
    add_loss_sweep(plan, "crowd");
    add_loss_sweep(plan, "steer");
    add_rate_sweep(plan);
    if (plan->setup.realtime) return;
    add_on(plan, TRIAL_HOT_ENTITY, "steer", "slow");
    add_on(plan, TRIAL_IDLE, "crowd", "lan");
    add_on(plan, TRIAL_SLOW_NEIGHBOR, "steer", "lan");
    set_loss(add_on(plan, TRIAL_ENDURANCE, "world", "lossy"), 30);
    add_weak_links(plan);
    if (can_have_events(&plan->setup)) {
        add_arena(plan);
        add_event_sweep(plan);
    }
    add_random_links(plan, NULL, STANDARD_RANDOM_LINKS);
}

static void keep_only(Plan *plan, const char *kind) {
    size_t kept = 0;
    for (size_t i = 0; i < plan->trials.count; i++)
        if (!strcmp(TRIAL_KIND_NAMES[plan->trials.items[i].kind], kind))
            plan->trials.items[kept++] = plan->trials.items[i];
    plan->trials.count = kept;
    if (!kept) usage_error("this run has no '%s' rows; a whole one has " PART_NAMES, kind);
}

void plan_trials(Plan *plan, const Selection *selection, const LinkArguments *link) {
    bool has_link = link->name || link_is_altered(link), has_load = selection->event_percent > 0;
    if (selection->random_links && (has_link || plan->setup.realtime))
        usage_error("--sweep draws its own links, and runs in virtual time");
    if (selection->event_bytes && !has_load) usage_error("--event-bytes needs --events");

    if (selection->random_links)
        add_random_links(plan, selection->workload, (uint64_t)selection->random_links);
    else
        add_matrix(plan, selection->workload, link);
    if (plan->setup.realtime && !plan->setup.via.port && !has_load) add_browsers(plan);
    if (!selection->workload && !selection->random_links && !has_link && !has_load)
        add_the_rest(plan);
    if (selection->only) keep_only(plan, selection->only);

    for (size_t i = 0; i < plan->trials.count; i++) {
        Trial *trial = &plan->trials.items[i];
        trial->is_lean |= selection->lean;
        if (has_load) load(trial, selection->event_percent, (uint32_t)selection->event_bytes);
        if (trial_has_events(trial) && !can_have_events(&plan->setup))
            usage_error("battle and --events have their own game, so they cannot go with another "
                        "or with --join");
    }
}
