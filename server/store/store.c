#include "server/store/store.h"

#include "server/store/worker.h"
#include "support/log.h"

#include <assert.h>

/* Callbacks may start more work, and a flush has to end. */
enum {
    FLUSH_ROUNDS_MAX = 16
};

typedef struct Callback {
    StoreCallback *run;
    void *context;
} Callback;

typedef struct Read {
    Job job; /* First, so that a finished job is also its read. */
    Callback callback;
} Read;

struct Store {
    Backend *backend;
    Worker *worker;
    size_t reads;
    bool full, closing;

    Batch open;
    ARRAY(Callback) commits;
    bool urgent;
    Micros written_at;

    bool writing;
    Job write;
    Batch written;          /* Both threads read it, and neither changes it, while `writing`. */
    size_t written_commits; /* The first so many of `commits` wait for it. */
    Failure problem;
};

Store *store_open(Backend *backend, bool threaded, Failure *failure) {
    Worker *worker = worker_start(backend, threaded, failure);
    if (!worker) {
        backend->close(backend);
        return NULL;
    }
    Store *store = NEW(Store);
    *store = (Store){.backend = backend, .worker = worker, .written_at = LONG_AGO};
    return store;
}

void store_put(Store *store, Space space, const char *key, Bytes value) {
    batch_put(&store->open, space, key, value);
}

bool store_get(Store *store, Space space, const char *key, StoreCallback *done, void *context) {
    if (store->closing || store->reads >= STORE_CALLBACKS_MAX) return false;
    Read *read = NEW(Read);
    *read = (Read){{.space = space, .key = copy_string(key)}, {done, context}};
    store->reads++;
    worker_submit(store->worker, &read->job);
    return true;
}

bool store_commit(Store *store, StoreCallback *done, void *context) {
    if (store->closing || (done && store->commits.count >= STORE_CALLBACKS_MAX)) return false;
    if (done) ARRAY_PUSH(store->commits, (Callback){done, context});
    store->urgent = true;
    return true;
}

bool store_is_full(const Store *store) {
    return store->full;
}

const char *store_problem(const Store *store) {
    return *store->problem.text ? store->problem.text : NULL;
}

bool store_write_is_due(const Store *store, Micros now) {
    return !store->writing && ((store->urgent && !store_problem(store)) ||
                               now >= store->written_at + STORE_WRITE_INTERVAL);
}

static bool has_unwritten(const Store *store) {
    return store->open.changes.count || store->commits.count;
}

static void start_write(Store *store) {
    assert(!store->writing);
    store->urgent = false;
    store->writing = true;
    store->written = store->open;
    store->open = (Batch){0};
    store->written_commits = store->commits.count;
    store->write = (Job){.batch = &store->written};
    worker_submit(store->worker, &store->write);
}

void store_write(Store *store, Micros now) {
    store->written_at = now;
    if (has_unwritten(store)) start_write(store);
}

static void answer_commits(Store *store, size_t count, bool durable) {
    for (size_t i = 0; i < count; i++)
        store->commits.items[i].run(store->commits.items[i].context, durable, (Bytes){0});
    store->commits.count -= count;
    for (size_t i = 0; i < store->commits.count; i++)
        store->commits.items[i] = store->commits.items[i + count];
}

/* The next write takes the failed changes along, so a long outage holds each key only once. */
static void take_back_written(Store *store) {
    for (size_t i = 0; i < store->open.changes.count; i++) {
        const Change *newer = store->open.changes.items[i];
        batch_put(&store->written, newer->space, newer->key, buffer_bytes(&newer->value));
    }
    batch_free(&store->open);
    store->open = store->written;
    store->written = (Batch){0};
}

static void finish_write(Store *store) {
    store->writing = false;
    if (!store->write.ok) {
        if (!store_problem(store))
            log_error("cannot save: %s; changes are kept in memory, and tried again each second",
                      store->write.failure.text);
        store->problem = store->write.failure;
        take_back_written(store);
        return;
    }
    if (store_problem(store)) log_info("saving works again, and nothing was lost");
    store->problem = (Failure){0};
    batch_free(&store->written);
    answer_commits(store, store->written_commits, true);
}

/* Jobs come back in order, so whatever the read was too early for is still in one of the batches.
 */
static void finish_read(Store *store, Read *read) {
    Job *job = &read->job;
    const Change *newer = batch_find(&store->open, job->space, job->key);
    if (!newer) newer = batch_find(&store->written, job->space, job->key);
    if (newer || !job->ok) job->value.size = 0;
    if (newer)
        buffer_append(&job->value, newer->value.data, newer->value.size);
    else if (!job->ok)
        log_error("cannot read '%s': %s", job->key, job->failure.text);
    store->reads--;
    read->callback.run(read->callback.context, newer || job->ok, buffer_bytes(&job->value));
    buffer_free(&job->value);
    free(job->key);
    free(read);
}

static void finish_jobs(Store *store, bool wait) {
    for (Job *job = worker_collect(store->worker, wait), *next; job; job = next) {
        next = job->next;
        if (job->batch)
            finish_write(store);
        else
            finish_read(store, (Read *)job);
    }
    store->full = store->open.size_bytes + store->written.size_bytes > STORE_UNWRITTEN_BYTES_MAX;
}

void store_poll(Store *store) {
    finish_jobs(store, false);
}

bool store_flush(Store *store) {
    for (int round = 0; round < FLUSH_ROUNDS_MAX; round++) {
        while (store->writing) finish_jobs(store, true);
        if (!store->reads && !has_unwritten(store)) break;
        start_write(store); /* Even an empty one, which comes back after the reads. */
        while (store->writing) finish_jobs(store, true);
        if (store_problem(store)) return false;
    }
    return true;
}

bool store_close(Store *store) {
    store_flush(store);
    store->closing = true;
    while (store->reads) finish_jobs(store, true);
    store_flush(store);
    bool saved = !store->open.changes.count;
    answer_commits(store, store->commits.count, false);
    worker_stop(store->worker);
    store->backend->close(store->backend);
    batch_free(&store->open);
    free(store->commits.items);
    free(store);
    return saved;
}
