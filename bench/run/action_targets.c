/* The targets for an action game, which summit's trials are held to. */
#include "bench/run/targets.h"

#include <string.h>

typedef struct LinkTarget {
    const char *link;
    double percent;
} LinkTarget;

static const LinkTarget MISPREDICTED[] = {{"lan", 0}, {"mobile", 1}, {"lossy", 5}};
static const LinkTarget STALE[] = {{"lan", 1}, {"mobile", 1}, {"slow", 1}};

/* NULL if the plan has no such trial. */
static const ActionMeasures *action_on(const Plan *plan, const char *link) {
    const Trial *trial = plan_find(plan, TRIAL_MATRIX, "climb", link);
    return trial && trial->action.taken ? &trial->action : NULL;
}

static void judge_bandwidth(Verdicts *verdicts, const Plan *plan) {
    const ActionMeasures *lan = action_on(plan, "lan"), *trickle = action_on(plan, "trickle");
    if (lan) {
        AT_MOST(lan->move_record_bytes, 14, "B", "movement record: climb, lan");
        AT_MOST(lan->down_kbit_per_s, 100, "kbit/s", "bandwidth down: climb, lan");
        AT_MOST(lan->up_kbit_per_s, 20, "kbit/s", "bandwidth up: climb, lan");
    }
    if (trickle)
        AT_MOST(trickle->up_kbit_per_s, 16, "kbit/s", "bandwidth up, within the uplink: trickle");
}

static void judge_presses(Verdicts *verdicts, const Plan *plan) {
    double presses = 0, faults = 0;
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (!trial->action.taken || !strcmp(trial->link_name, "handover")) continue;
        presses += trial->action.presses;
        faults += trial->action.presses_lost + trial->action.presses_doubled;
        if (!trial->action.presses) faults = NAN;
    }
    if (presses > 0 || isnan(faults))
        AT_MOST(faults, 0, "", "presses of one frame lost or doubled, of %.0f", presses);
}

void judge_action(Verdicts *verdicts, const Plan *plan) {
    const ActionMeasures *found;
    judge_bandwidth(verdicts, plan);
    judge_presses(verdicts, plan);
    for (const LinkTarget *row = MISPREDICTED; row < MISPREDICTED + COUNT_OF(MISPREDICTED); row++)
        if ((found = action_on(plan, row->link)))
            AT_MOST(percent_of(found->mispredicted_ticks, found->ticks), row->percent, "%",
                    "ticks mispredicted: %s", row->link);
    if ((found = action_on(plan, "mobile")))
        verdicts_add(verdicts,
                     (Verdict){percent_of(found->hits, found->shots), 99, "%", .at_least = true},
                     "shots that hit, of %u: mobile", found->shots);
    for (const LinkTarget *row = STALE; row < STALE + COUNT_OF(STALE); row++)
        if ((found = action_on(plan, row->link)))
            AT_MOST(percent_of(found->stale_frames, found->frames), row->percent, "%",
                    "frames with a rival drawn past the newest state: %s", row->link);
    if ((found = action_on(plan, "lan")))
        AT_MOST(found->interpolation_ms, 70, "ms", "interpolation delay: lan");
}
