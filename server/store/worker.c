#include "server/store/worker.h"

#define IDLE_INTERVAL SECONDS(60)
/* Waiting polls, since not every system can time a condition by the monotonic clock. */
#define POLL_INTERVAL (MILLIS(1) / 10)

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

static bool read_row(Backend *backend, Job *job, Row *row) {
    row->value.size = 0;
    if (!backend->take)
        return backend->read(backend, job->space, row->key, &row->value, &job->failure);
    return backend->take(backend, job->space, row->key, &row->value, &job->holder, &job->failure);
}

/* False if the job needs another turn. */
static bool run(Worker *worker, Job *job) {
    Backend *backend = worker->backend;
    if (job->query) {
        QueryState state =
            catalog_advance(&worker->catalog, backend, job->query, &job->page, &job->failure);
        job->ok = state == QUERY_DONE;
        return state != QUERY_UNFINISHED;
    }
    if (job->batch) {
        job->ok = backend->write(backend, job->batch, &job->failure);
        if (job->ok) catalog_on_written(&worker->catalog, job->batch);
    } else if (job->visit) {
        job->ok = backend->scan(backend, job->space, job->visit, job->context, &job->failure);
    } else {
        job->ok = true;
        for (size_t i = 0; job->ok && i < job->page.rows.count; i++)
            job->ok = read_row(backend, job, &job->page.rows.items[i]);
    }
    return true;
}

static bool run_next(Worker *worker, bool is_urgent) {
    Jobs *jobs = is_urgent ? &worker->urgent : &worker->background;
    pthread_mutex_lock(&worker->lock);
    Job *job = jobs->first;
    if (job) jobs->first = job->next;
    pthread_mutex_unlock(&worker->lock);
    if (!job) return false;
    bool is_finished = run(worker, job);
    pthread_mutex_lock(&worker->lock);
    append(is_finished ? &worker->finished : jobs, job);
    pthread_mutex_unlock(&worker->lock);
    return true;
}

/* Urgent jobs go first. The others take turns with the backend's tidying, which any job may cause.
 */
static void work(void *context) {
    Worker *worker = context;
    Backend *backend = worker->backend;
    for (bool may_tidy = false; !worker->thread.stopping;) {
        if (run_next(worker, true)) {
            may_tidy = backend->tidy;
            continue;
        }
        if (may_tidy) may_tidy = backend->tidy(backend);
        if (run_next(worker, true) || run_next(worker, false))
            may_tidy = backend->tidy;
        else if (!may_tidy)
            return;
    }
}

bool worker_start(Worker *worker, Backend *backend, bool threaded, Failure *failure) {
    *worker = (Worker){.backend = backend, .lock = PTHREAD_MUTEX_INITIALIZER};
    return !threaded || periodic_start(&worker->thread, work, worker, IDLE_INTERVAL, failure);
}

void worker_stop(Worker *worker) {
    periodic_stop(&worker->thread);
    catalog_free(&worker->catalog);
}

void worker_submit(Worker *worker, Job *job) {
    pthread_mutex_lock(&worker->lock);
    append(job->can_wait ? &worker->background : &worker->urgent, job);
    pthread_mutex_unlock(&worker->lock);
    if (worker->thread.is_running) periodic_wake(&worker->thread);
}

Job *worker_collect(Worker *worker, bool wait) {
    while (!worker->thread.is_running && (run_next(worker, true) || run_next(worker, false)))
        continue;
    for (;; clock_sleep_until(clock_now() + POLL_INTERVAL)) {
        pthread_mutex_lock(&worker->lock);
        Job *finished = worker->finished.first;
        worker->finished.first = NULL;
        pthread_mutex_unlock(&worker->lock);
        if (finished || !wait) return finished;
    }
}

bool worker_await(Worker *worker, Job *job, Micros deadline) {
    while (!worker->thread.is_running && run_next(worker, true)) continue;
    for (;; clock_sleep_until(clock_now() + POLL_INTERVAL)) {
        pthread_mutex_lock(&worker->lock);
        bool is_done = take_out(&worker->finished, job);
        pthread_mutex_unlock(&worker->lock);
        if (is_done || clock_now() >= deadline) return is_done;
    }
}
