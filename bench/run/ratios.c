#include "bench/run/ratios.h"

#include <math.h>

double p99_ms_of(const Measures *measures, const Setup *setup) {
    return p99_in(&measures->delays_ms, measured_window(setup));
}

static double times(const Trial *trial, const Setup *setup, double other_ms) {
    double freshet_ms = p99_ms_of(&trial->senders[SENDER_FRESHET], setup);
    if (isnan(freshet_ms)) return isnan(other_ms) ? NAN : INFINITY;
    /* Where only Freshet got through, it is itself the best that is known. */
    return isnan(other_ms) || freshet_ms == other_ms ? 1 : freshet_ms / other_ms;
}

double times_limit(const Trial *trial, const Setup *setup) {
    const Measures *limit = &trial->senders[SENDER_LIMIT];
    return limit->taken ? times(trial, setup, p99_ms_of(limit, setup)) : NAN;
}

double times_best(const Trial *trial, const Setup *setup) {
    return times(trial, setup,
                 fmin(p99_ms_of(&trial->senders[SENDER_LIMIT], setup),
                      p99_ms_of(&trial->senders[SENDER_UNPACED], setup)));
}

double alone_p99_ms(const Trial *trial, const Plan *plan) {
    const Trial *steer =
        trial_is_battle(trial) ? plan_find(plan, trial->kind, "steer", trial->link_name) : NULL;
    return p99_ms_of(steer ? &steer->senders[SENDER_FRESHET] : &trial->alone, &plan->setup);
}

double times_alone(const Trial *trial, const Plan *plan) {
    double alone_ms = alone_p99_ms(trial, plan);
    return isnan(alone_ms) ? NAN : times(trial, &plan->setup, alone_ms);
}

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->ratio != b->ratio ? COMPARE(a->ratio, b->ratio) : COMPARE(a->trial, b->trial);
}

Distribution distribution_of(const Plan *plan) {
    Distribution found = {.median = NAN, .p95 = NAN, .worst = NAN};
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (trial->kind != TRIAL_RANDOM_LINK) continue;
        double ratio = times_best(trial, &plan->setup);
        if (isnan(ratio))
            ARRAY_PUSH(found.dead, trial);
        else
            ARRAY_PUSH(found.links, (Ranked){trial, ratio});
    }
    size_t count = found.links.count;
    if (!count) return found;
    SORT(found.links, compare_ranked);
    found.median = found.links.items[percentile_index(count, 50)].ratio;
    found.p95 = found.links.items[percentile_index(count, 95)].ratio;
    found.worst = found.links.items[count - 1].ratio;
    found.worst_trial = found.links.items[count - 1].trial;
    return found;
}

void distribution_free(Distribution *distribution) {
    free(distribution->links.items);
    free(distribution->dead.items);
}

static Comparison compare(double real, double simulated) {
    double difference_percent = 100 * (real - simulated) / simulated;
    return (Comparison){real, simulated, difference_percent,
                        fabs(difference_percent) <= AGREEMENT_PERCENT};
}

Agreement agreement_of(const Trial *trial, Window window) {
    const Measures *real = &trial->senders[SENDER_FRESHET], *simulated = &trial->simulated;
    return (Agreement){
        compare(p99_in(&real->delays_ms, window), p99_in(&simulated->delays_ms, window)),
        compare(real->down.total - real->down.undelivered,
                simulated->down.total - simulated->down.undelivered)};
}
