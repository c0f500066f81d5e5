#include "server/store/worker.h"

#include "server/store/thread.h"

#define AWAIT_POLL_INTERVAL (MILLIS(1) / 10)

typedef struct Jobs {
    Job *first, *last;
} Jobs;

struct Worker {
    Backend *backend;
    bool threaded, stopping, may_tidy;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Jobs urgent, background, finished;
};

static void append(Jobs *jobs, Job *job) {
    job->next = NULL;
    *(jobs->first ? &jobs->last->next : &jobs->first) = job;
    jobs->last = job;
}

static bool take_out(Jobs *jobs, const Job *wanted) {
    for (Job **link = &jobs->first, *before = NULL; *link; before = *link, link = &before->next) {
        if (*link != wanted) continue;
        *link = wanted->next;
        if (jobs->last == wanted) jobs->last = before;
        return true;
    }
    return false;
}

static bool has_work(const Worker *worker) {
    return worker->urgent.first || worker->background.first;
}

static bool run(Backend *backend, Job *job) {
    if (job->batch) return backend->write(backend, job->batch, &job->failure);
    if (job->visit)
        return backend->scan(backend, job->space, job->visit, job->context, &job->failure);
    if (!backend->take)
        return backend->read(backend, job->space, job->key, &job->value, &job->failure);
    return backend->take(backend, job->space, job->key, &job->value, &job->holder, &job->failure);
}

/* These two are called with the lock, which they give up while the backend works. */
static void tidy(Worker *worker) {
    pthread_mutex_unlock(&worker->lock);
    worker->may_tidy = worker->backend->tidy(worker->backend);
    pthread_mutex_lock(&worker->lock);
}

static void run_next(Worker *worker) {
    Jobs *jobs = worker->urgent.first ? &worker->urgent : &worker->background;
    Job *job = jobs->first;
    jobs->first = job->next;
    pthread_mutex_unlock(&worker->lock);
    job->ok = run(worker->backend, job);
    worker->may_tidy = worker->backend->tidy;
    pthread_mutex_lock(&worker->lock);
    append(&worker->finished, job);
    pthread_cond_broadcast(&worker->changed);
}

static void *work(void *argument) {
    Worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (!worker->stopping) {
        if (worker->may_tidy && !worker->urgent.first) tidy(worker);
        if (has_work(worker))
            run_next(worker);
        else if (!worker->may_tidy && !worker->stopping)
            pthread_cond_wait(&worker->changed, &worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

Worker *worker_start(Backend *backend, bool threaded, Failure *failure) {
    Worker *worker = NEW(Worker);
    worker->backend = backend;
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
    worker->threaded = threaded && thread_start(&worker->thread, work, worker, failure);
    if (worker->threaded == threaded) return worker;
    worker_stop(worker);
    return NULL;
}

void worker_submit(Worker *worker, Job *job) {
    pthread_mutex_lock(&worker->lock);
    append(job->can_wait ? &worker->background : &worker->urgent, job);
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

Job *worker_collect(Worker *worker, bool wait) {
    pthread_mutex_lock(&worker->lock);
    while (!worker->threaded && has_work(worker)) run_next(worker);
    while (wait && !worker->finished.first) pthread_cond_wait(&worker->changed, &worker->lock);
    Job *finished = worker->finished.first;
    worker->finished.first = NULL;
    pthread_mutex_unlock(&worker->lock);
    return finished;
}

/* It polls, since not every system can time a condition by the monotonic clock. */
bool worker_await(Worker *worker, Job *job, Micros deadline) {
    for (;; clock_sleep_until(clock_now() + AWAIT_POLL_INTERVAL)) {
        pthread_mutex_lock(&worker->lock);
        while (!worker->threaded && worker->urgent.first) run_next(worker);
        bool is_done = take_out(&worker->finished, job);
        pthread_mutex_unlock(&worker->lock);
        if (is_done || clock_now() >= deadline) return is_done;
    }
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
