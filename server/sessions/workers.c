#include "server/sessions/workers.h"

#include "server/store/thread.h"
#include "support/memory.h"

#include <string.h>

typedef struct Worker {
    Workers *all;
    pthread_t thread;
} Worker;

struct Workers {
    pthread_mutex_t lock;
    pthread_cond_t forked, joined;
    void (*run)(void *context, size_t index); /* NULL ends the threads. */
    void *context;
    uint64_t jobs_given;
    size_t busy_count, started_count;
    Worker started[];
};

static void *work(void *argument) {
    const Worker *worker = argument;
    Workers *workers = worker->all;
    for (uint64_t jobs_done = 0;; jobs_done++) {
        pthread_mutex_lock(&workers->lock);
        while (workers->jobs_given == jobs_done)
            pthread_cond_wait(&workers->forked, &workers->lock);
        pthread_mutex_unlock(&workers->lock);
        if (!workers->run) return NULL;
        workers->run(workers->context, 1 + (size_t)(worker - workers->started));
        pthread_mutex_lock(&workers->lock);
        if (!--workers->busy_count) pthread_cond_signal(&workers->joined);
        pthread_mutex_unlock(&workers->lock);
    }
}

Workers *workers_start(size_t count, Failure *failure) {
    Workers *workers = allocate(1, sizeof *workers + (count - 1) * sizeof(Worker));
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->forked, NULL);
    pthread_cond_init(&workers->joined, NULL);
    sigset_t signals = thread_block_signals();
    int error = 0;
    while (!error && workers->started_count < count - 1) {
        Worker *worker = &workers->started[workers->started_count];
        worker->all = workers;
        error = pthread_create(&worker->thread, NULL, work, worker);
        workers->started_count += !error;
    }
    thread_restore_signals(&signals);
    if (!error) return workers;
    failure_set(failure, "cannot start %zu threads: %s", count, strerror(error));
    workers_stop(workers);
    return NULL;
}

static void give_job(Workers *workers, void (*run)(void *context, size_t index), void *context) {
    pthread_mutex_lock(&workers->lock);
    workers->run = run;
    workers->context = context;
    workers->jobs_given++;
    workers->busy_count = workers->started_count;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_broadcast(&workers->forked);
}

void workers_run(Workers *workers, void (*run)(void *context, size_t index), void *context) {
    give_job(workers, run, context);
    run(context, 0);
    pthread_mutex_lock(&workers->lock);
    while (workers->busy_count) pthread_cond_wait(&workers->joined, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

void workers_stop(Workers *workers) {
    if (!workers) return;
    give_job(workers, NULL, NULL);
    for (size_t i = 0; i < workers->started_count; i++)
        pthread_join(workers->started[i].thread, NULL);
    pthread_cond_destroy(&workers->joined);
    pthread_cond_destroy(&workers->forked);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}
