#include "bench/run/virtual.h"

#include "bench/process/programs.h"
#include "support/program/signals.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Work {
    Plan *plan;
    atomic_size_t taken;
    atomic_bool failed;
    Failure *failure; /* The first. */
} Work;

static void *take_trials(void *data) {
    Work *work = data;
    Plan *plan = work->plan;
    for (size_t i; !work->failed && (i = work->taken++) < plan->trials.count;) {
        Trial *trial = &plan->trials.items[i];
        Failure failure = {"stopped"};
        if (trial->kind == TRIAL_BROWSER) continue;
        show_progress((double)i / (double)plan->trials.count, trial_name(trial).text);
        if ((signals_stop_requested() || !trial_run_virtual(trial, &plan->setup, &failure)) &&
            !atomic_exchange(&work->failed, true))
            failure_set(work->failure, "%s: %s", trial_name(trial).text, failure.text);
    }
    return NULL;
}

/* The caller's thread is one of them, so those that cannot start only cost time. */
bool plan_run_virtual(Plan *plan, size_t jobs, Failure *failure) {
    Work work = {plan, .failure = failure};
    pthread_t *others = allocate(jobs, sizeof *others);
    size_t count = 0;
    while (count + 1 < jobs && !pthread_create(&others[count], NULL, take_trials, &work)) count++;
    take_trials(&work);
    while (count) pthread_join(others[--count], NULL);
    free(others);
    return !work.failed;
}
