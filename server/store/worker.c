#include "server/store/worker.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

typedef struct Jobs {
    Job *first, *last;
} Jobs;

struct Worker {
    Backend *backend;
    bool threaded, stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Jobs waiting, finished;
};

static void append(Jobs *jobs, Job *job) {
    job->next = NULL;
    *(jobs->first ? &jobs->last->next : &jobs->first) = job;
    jobs->last = job;
}

/* Called with the lock, which it gives up while the backend works. */
static void run_next(Worker *worker) {
    Backend *backend = worker->backend;
    Job *job = worker->waiting.first;
    worker->waiting.first = job->next;
    pthread_mutex_unlock(&worker->lock);
    job->ok = job->batch ? backend->write(backend, job->batch, &job->failure)
                         : backend->read(backend, job->space, job->key, &job->value, &job->failure);
    pthread_mutex_lock(&worker->lock);
    append(&worker->finished, job);
    pthread_cond_broadcast(&worker->changed);
}

static void *work(void *argument) {
    Worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (!worker->stopping) {
        if (worker->waiting.first)
            run_next(worker);
        else
            pthread_cond_wait(&worker->changed, &worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

/* The thread inherits a full mask, so that signals keep waking the main loop. */
static int start_thread(Worker *worker) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&worker->thread, NULL, work, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

Worker *worker_start(Backend *backend, bool threaded, Failure *failure) {
    Worker *worker = NEW(Worker);
    worker->backend = backend;
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
    int error = threaded ? start_thread(worker) : 0;
    worker->threaded = threaded && !error;
    if (!error) return worker;
    failure_set(failure, "cannot start a thread: %s", strerror(error));
    worker_stop(worker);
    return NULL;
}

void worker_submit(Worker *worker, Job *job) {
    pthread_mutex_lock(&worker->lock);
    append(&worker->waiting, job);
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

Job *worker_collect(Worker *worker, bool wait) {
    pthread_mutex_lock(&worker->lock);
    while (!worker->threaded && worker->waiting.first) run_next(worker);
    while (wait && !worker->finished.first) pthread_cond_wait(&worker->changed, &worker->lock);
    Job *finished = worker->finished.first;
    worker->finished.first = NULL;
    pthread_mutex_unlock(&worker->lock);
    return finished;
}

void worker_stop(Worker *worker) {
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    if (worker->threaded) pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}
