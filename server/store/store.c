#include "server/store/store.h"

#include "server/store/seen.h"
#include "server/store/worker.h"
#include "support/log.h"

#include <assert.h>
#include <poll.h>

#define RETRY_INTERVAL_MAX MILLIS(250)
#define LEASE_TIMEOUT MILLIS(500)
#define LEASE_RETRY_WAIT MILLIS(2)
#define PAUSE_AFTER_TIMEOUT SECONDS(2)

/* Callbacks may start more work, and a flush has to end. */
enum {
    FLUSH_ROUNDS_MAX = 16,
    FLUSH_RETRY_WAIT_MS = 20
};

typedef struct Callback {
    StoreCallback *run;
    void *context;
} Callback;

typedef struct Read {
    Job job; /* First, so that a finished job is also its read. */
    Callback callback;
    Micros deferred_at, tried_at; /* NEVER until store_retry has seen it. */
    bool is_last_try;
} Read;

struct Store {
    Backend *backend;
    Worker worker;
    size_t reads, game_reads; /* The first counts the second too. */
    uint64_t reads_back;      /* From the worker, ever. */
    ARRAY(Read *) deferred;   /* They count among `reads`. */
    InstanceId holder;
    bool game_is_full, closing;
    Seen seen;     /* Only over a shared backend. */
    Batch current; /* Keys that are as they were seen, and leased until the next write. */
    Micros leasing_resumes_at; /* After the backend was too slow to wait for. */
    Batch busy; /* Keys that another process held for too long, which are not waited for either. */
    Micros busy_until;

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
    Store *store = NEW(Store);
    *store = (Store){.backend = backend, .written_at = LONG_AGO, .leasing_resumes_at = LONG_AGO};
    if (worker_start(&store->worker, backend, threaded, failure)) return store;
    backend->close(backend);
    free(store);
    return NULL;
}

static bool is_shared(const Store *store) {
    return store->backend->take;
}

void store_end_lease(Store *store, Keyspace space, const char *key, bool ends) {
    if (!is_shared(store)) return;
    batch_end_lease(&store->open, space, key, ends);
    store->urgent |= ends; /* Another process may be waiting for the key. */
}

InstanceId store_lease_holder(const Store *store) {
    return store->holder;
}

size_t store_value_bytes_max(const Store *store) {
    return store->backend->value_bytes_max;
}

void store_put(Store *store, Keyspace space, const char *key, Bytes value) {
    batch_put(&store->open, space, key, value);
    if (!is_shared(store) || space != SPACE_GAME) return;
    batch_end_lease(&store->open, space, key, true);
    if (seen_find(&store->seen, key)) seen_note(&store->seen, key, value);
}

static Read *submit_read(Store *store, Keyspace space, const char *key, bool can_wait,
                         Callback callback) {
    Read *read = NEW(Read);
    *read = (Read){.job = {.can_wait = can_wait, .space = space, .key = copy_string(key)},
                   .callback = callback,
                   .deferred_at = NEVER};
    store->reads++;
    store->game_reads += space == SPACE_GAME;
    worker_submit(&store->worker, &read->job);
    return read;
}

static void free_read(Read *read) {
    buffer_free(&read->job.value);
    free(read->job.key);
    free(read);
}

/* Whatever a read has leased of the game's goes with the next write. */
static void end_read(Store *store, const Job *job) {
    if (job->ok && job->space == SPACE_GAME) store_end_lease(store, job->space, job->key, true);
    store->reads--;
    store->game_reads -= job->space == SPACE_GAME;
}

bool store_has_read_keys(const Store *store) {
    return store->seen.newer.changes.count;
}

bool store_refuses_late_puts(const Store *store) {
    return clock_now() < store->leasing_resumes_at || store_problem(store);
}

/* Blocks for the key's lease. NULL if the time ran out, and then the next put does not wait. */
static Read *lease_again(Store *store, const char *key) {
    Micros deadline = clock_now() + LEASE_TIMEOUT;
    bool is_held = false;
    for (; clock_now() < deadline; clock_sleep_until(clock_now() + LEASE_RETRY_WAIT)) {
        Read *read = submit_read(store, SPACE_GAME, key, false, (Callback){0});
        if (!worker_await(&store->worker, &read->job, deadline)) break;
        end_read(store, &read->job);
        if (!read->job.holder) return read;
        is_held = true;
        free_read(read);
    }
    if (is_held) batch_end_lease(&store->busy, SPACE_GAME, key, true);
    *(is_held ? &store->busy_until : &store->leasing_resumes_at) =
        clock_now() + PAUSE_AFTER_TIMEOUT;
    return NULL;
}

/* A callback is all or nothing, so a put has to know now whether its key has changed. */
static bool is_as_seen(Store *store, const char *key, Failure *failure) {
    if (clock_now() >= store->busy_until) batch_free(&store->busy);
    if (store_refuses_late_puts(store) || batch_find(&store->busy, SPACE_GAME, key))
        return fail(failure, "'%s' cannot be checked for other zones' changes just now", key);
    Read *read = lease_again(store, key);
    if (!read)
        return fail(failure, "'%s' could not be checked for other zones' changes in time", key);
    bool is_same = read->job.ok && seen_matches(&store->seen, key, buffer_bytes(&read->job.value));
    if (!read->job.ok)
        failure_set(failure, "'%s' cannot be checked: %s", key, read->job.failure.text);
    else if (!is_same)
        failure_set(failure, "another zone has changed '%s' since this one read it", key);
    free_read(read);
    return is_same;
}

bool store_accepts(Store *store, const char *key, size_t size_bytes, Failure *failure) {
    if (size_bytes > store_value_bytes_max(store))
        return fail(failure, "'%s' would take %zu bytes, and a value has %zu at most", key,
                    size_bytes, store_value_bytes_max(store));
    if (store->game_is_full)
        return fail(failure, "more than %d MiB of keys wait to be saved",
                    STORE_UNWRITTEN_BYTES_MAX >> 20);
    if (!seen_find(&store->seen, key) || batch_find(&store->current, SPACE_GAME, key)) return true;
    if (!is_as_seen(store, key, failure)) return false;
    batch_end_lease(&store->current, SPACE_GAME, key, true);
    return true;
}

bool store_get(Store *store, Keyspace space, const char *key, StoreCallback *done, void *context) {
    bool is_game = space == SPACE_GAME;
    size_t waiting = is_game ? store->game_reads : store->reads - store->game_reads;
    if (store->closing || waiting >= STORE_CALLBACKS_MAX) return false;
    submit_read(store, space, key, is_game, (Callback){done, context});
    return true;
}

bool store_scan(Store *store, Keyspace space, RecordVisitor *visit, void *context,
                Failure *failure) {
    Job job = {.visit = visit, .context = context, .space = space};
    worker_submit(&store->worker, &job);
    worker_await(&store->worker, &job, NEVER);
    if (!job.ok) *failure = job.failure;
    return job.ok;
}

bool store_commit(Store *store, StoreCallback *done, void *context) {
    if (store->closing || (done && store->commits.count >= STORE_CALLBACKS_MAX)) return false;
    if (done) ARRAY_PUSH(store->commits, (Callback){done, context});
    store->urgent = true;
    return true;
}

static size_t unwritten_bytes(const Store *store, Keyspace space) {
    return store->open.size_bytes[space] + store->written.size_bytes[space];
}

bool store_is_full(const Store *store) {
    return unwritten_bytes(store, SPACE_ACCOUNTS) + unwritten_bytes(store, SPACE_NAMES) >
           STORE_UNWRITTEN_BYTES_MAX;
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
    batch_free(&store->current);
    store->written_commits = store->commits.count;
    store->write = (Job){.batch = &store->written};
    worker_submit(&store->worker, &store->write);
}

/* An empty write is how an idle process learns that it has lost its leases or its folder. */
void store_write(Store *store, Micros now) {
    store->written_at = now;
    start_write(store);
}

static void answer_commits(Store *store, size_t count, bool durable) {
    for (size_t i = 0; i < count; i++)
        store->commits.items[i].run(store->commits.items[i].context, durable, (Bytes){0});
    store->commits.count -= count;
    for (size_t i = 0; i < store->commits.count; i++)
        store->commits.items[i] = store->commits.items[i + count];
}

/* The next write takes the failed changes along, so a long outage holds each key only once. */
static void requeue_written(Store *store) {
    for (size_t i = 0; i < store->open.changes.count; i++) {
        const Change *newer = store->open.changes.items[i];
        if (newer->has_value)
            batch_put(&store->written, newer->space, newer->key, buffer_bytes(&newer->value));
        if (newer->ends_lease) batch_end_lease(&store->written, newer->space, newer->key, true);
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
        requeue_written(store);
        return;
    }
    if (store_problem(store)) log_info("saving works again, and nothing was lost");
    store->problem = (Failure){0};
    batch_free(&store->written);
    answer_commits(store, store->written_commits, true);
}

/* Jobs come back in order, so a change that the read missed is still in one of the batches. */
static const Change *newer_change(const Store *store, const Job *job) {
    const Change *open = batch_find(&store->open, job->space, job->key);
    const Change *written = batch_find(&store->written, job->space, job->key);
    return open && open->has_value ? open : written && written->has_value ? written : NULL;
}

/* The write that is under way may be ending the very lease that the read took. */
static bool must_wait(const Store *store, const Job *job) {
    const Change *written = batch_find(&store->written, job->space, job->key);
    return job->ok ? written && written->ends_lease : job->holder && job->space == SPACE_GAME;
}

static void note_as_current(Store *store, const Job *job) {
    if (!is_shared(store) || job->space != SPACE_GAME) return;
    seen_note(&store->seen, job->key, buffer_bytes(&job->value));
    batch_end_lease(&store->current, job->space, job->key, true);
}

static void answer_read(Store *store, Read *read) {
    Job *job = &read->job;
    const Change *newer = job->ok || !is_shared(store) ? newer_change(store, job) : NULL;
    if (newer || !job->ok) job->value.size = 0;
    if (newer)
        buffer_append(&job->value, newer->value.data, newer->value.size);
    else if (!job->ok && !job->holder)
        log_error("cannot read '%s': %s", job->key, job->failure.text);
    if (job->ok) note_as_current(store, job);
    store->holder = job->holder;
    read->callback.run(read->callback.context, newer || job->ok, buffer_bytes(&job->value));
}

/* A read has no callback if a put has given up waiting for it. */
static void finish_read(Store *store, Read *read) {
    Job *job = &read->job;
    store->reads_back++;
    if (read->callback.run && must_wait(store, job)) {
        if (!read->is_last_try) {
            ARRAY_PUSH(store->deferred, read);
            return;
        }
        job->holder = 0;
        job->ok = fail(&job->failure, "other zones keep it busy");
    }
    end_read(store, job);
    if (read->callback.run) answer_read(store, read);
    free_read(read);
}

static void resubmit(Store *store, size_t index) {
    Job *job = &store->deferred.items[index]->job;
    ARRAY_SWAP_REMOVE(store->deferred, index);
    job->value.size = 0;
    job->holder = 0;
    worker_submit(&store->worker, job);
}

/* The longer a get has waited, the less often it asks. */
void store_retry(Store *store, Micros now, Micros timeout) {
    for (size_t i = store->deferred.count; i--;) {
        Read *read = store->deferred.items[i];
        if (read->deferred_at == NEVER) read->deferred_at = read->tried_at = now;
        Micros waited = now - read->deferred_at;
        if (now - read->tried_at < MIN(waited / 8, RETRY_INTERVAL_MAX)) continue;
        read->tried_at = now;
        read->is_last_try = waited >= timeout;
        resubmit(store, i);
    }
}

static void retry_at_once(Store *store, bool is_last_try) {
    if (store->deferred.count && !is_last_try) poll(NULL, 0, FLUSH_RETRY_WAIT_MS);
    for (size_t i = store->deferred.count; i--;) {
        store->deferred.items[i]->is_last_try = is_last_try;
        resubmit(store, i);
    }
}

static void finish_jobs(Store *store, bool wait) {
    for (Job *job = worker_collect(&store->worker, wait), *next; job; job = next) {
        next = job->next;
        if (job->batch)
            finish_write(store);
        else
            finish_read(store, (Read *)job);
    }
    store->game_is_full = unwritten_bytes(store, SPACE_GAME) > STORE_UNWRITTEN_BYTES_MAX;
}

void store_poll(Store *store) {
    finish_jobs(store, false);
}

/* Reads that their callbacks start are left to the next round. */
static void finish_reads(Store *store) {
    uint64_t last = store->reads_back + store->reads - store->deferred.count;
    while (store->reads_back < last) finish_jobs(store, true);
}

bool store_flush(Store *store) {
    for (int round = 0; round < FLUSH_ROUNDS_MAX; round++) {
        while (store->writing) finish_jobs(store, true);
        if (!store->reads && !has_unwritten(store)) break;
        retry_at_once(store, false);
        finish_reads(store);
        start_write(store);
        while (store->writing) finish_jobs(store, true);
        if (store_problem(store)) return false;
    }
    return true;
}

bool store_has_unsaved(const Store *store) {
    for (size_t i = 0; i < store->open.changes.count; i++)
        if (store->open.changes.items[i]->has_value) return true;
    return false;
}

bool store_close(Store *store) {
    store_flush(store);
    store->closing = true;
    while (store->reads) {
        retry_at_once(store, true);
        finish_jobs(store, true);
    }
    store_flush(store);
    bool saved = !store_has_unsaved(store);
    answer_commits(store, store->commits.count, false);
    periodic_stop(&store->worker.thread);
    store->backend->close(store->backend);
    batch_free(&store->open);
    batch_free(&store->current);
    batch_free(&store->busy);
    seen_free(&store->seen);
    free(store->commits.items);
    free(store->deferred.items);
    free(store);
    return saved;
}
