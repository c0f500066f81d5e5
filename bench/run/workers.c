#include "bench/run/workers.h"

#include "bench/run/output.h"
#include "bench/run/virtual.h"
#include "support/program/signals.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Worker {
    pid_t pid;
    Trial *trial;
    FILE *results; /* The trial and then its samples, or else a Failure. */
} Worker;

typedef ARRAY(Worker) Workers;

static bool write_trial(Trial *trial, FILE *file) {
    fwrite(trial, sizeof *trial, 1, file);
    TrialSamples all = trial_samples(trial);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->count)
            fwrite(all.items[i]->items, sizeof(Sample), all.items[i]->count, file);
    return !fflush(file) && !ferror(file);
}

/* The worker was a copy of this process, so the trial's other pointers are good here too. */
static bool read_trial(Trial *trial, FILE *file) {
    Trial found;
    if (!fread(&found, sizeof found, 1, file)) return false;
    trial_free(trial);
    *trial = found;
    bool whole = true;
    TrialSamples all = trial_samples(trial);
    for (size_t i = 0; i < all.count; i++) {
        Samples *samples = all.items[i];
        samples->items = allocate(samples->count, sizeof(Sample));
        samples->capacity = samples->count;
        whole &= fread(samples->items, sizeof(Sample), samples->count, file) == samples->count;
    }
    return whole;
}

static _Noreturn void work(Trial *trial, const Setup *setup, FILE *results) {
    Failure failure;
    if (trial_run_virtual(trial, setup, &failure)) {
        if (write_trial(trial, results)) _exit(EXIT_SUCCESS);
        failure_set(&failure, "cannot write a temporary file: %s", strerror(errno));
    }
    rewind(results);
    fwrite(&failure, sizeof failure, 1, results);
    fflush(results);
    _exit(EXIT_FAILURE);
}

static bool start(Workers *workers, Trial *trial, const Setup *setup, Failure *failure) {
    FILE *results = tmpfile();
    if (!results) return fail(failure, "cannot make a temporary file: %s", strerror(errno));
    pid_t pid = fork();
    if (!pid) work(trial, setup, results);
    if (pid > 0) {
        ARRAY_PUSH(*workers, (Worker){pid, trial, results});
        return true;
    }
    failure_set(failure, "cannot start a process: %s", strerror(errno));
    fclose(results);
    return false;
}

static bool collect(const Worker *worker, int status, Failure *failure) {
    rewind(worker->results);
    if (!status && read_trial(worker->trial, worker->results)) return true;
    if (!WIFEXITED(status) || !fread(failure, sizeof *failure, 1, worker->results))
        failure_set(failure, "its process ended without a result");
    return fail_within(failure, trial_name(worker->trial).text);
}

static bool finish_one(Workers *workers, Failure *failure) {
    for (;;) {
        int status = -1;
        pid_t pid = wait(&status);
        if (pid < 0 && errno == EINTR) continue;
        for (size_t i = 0; i < workers->count; i++) {
            Worker worker = workers->items[i];
            if (pid > 0 && worker.pid != pid) continue;
            ARRAY_SWAP_REMOVE(*workers, i);
            bool collected = collect(&worker, status, failure);
            fclose(worker.results);
            return collected;
        }
    }
}

bool plan_run_virtual(Plan *plan, size_t jobs, Failure *failure) {
    Workers workers = {0};
    bool ran = true, stays_here = jobs == 1 || plan->trials.count == 1;
    for (size_t i = 0; ran && i < plan->trials.count; i++) {
        Trial *trial = &plan->trials.items[i];
        if (trial->kind == TRIAL_BROWSER) continue;
        show_progress((double)i / (double)plan->trials.count, trial_name(trial).text);
        if (signals_stop_requested())
            ran = fail(failure, "stopped");
        else if (stays_here)
            ran = trial_run_virtual(trial, &plan->setup, failure);
        else
            ran = start(&workers, trial, &plan->setup, failure) &&
                  (workers.count < jobs || finish_one(&workers, failure));
    }
    for (Failure later; workers.count;) ran &= finish_one(&workers, ran ? failure : &later);
    free(workers.items);
    return ran;
}
