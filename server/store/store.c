#include "server/store/store.h"

#include "server/store/seen.h"
#include "server/store/worker.h"
#include "support/log.h"

#include <assert.h>
#include <poll.h>
#include <string.h>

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
    PageCallback *on_page; /* In place of the callback's own function. */
    Query query;
    size_t weight;                /* What it counts for among `game_reads`. */
    Micros deferred_at, tried_at; /* NEVER until store_retry has seen it. */
    bool is_last_try;
} Read;

struct Store {
    Backend *backend;
    Worker worker;
    size_t reads;
    size_t login_reads, game_reads; /* The second counts each key of a get. */
    uint64_t reads_back;            /* From the worker, ever. */
    ARRAY(Read *) deferred;         /* They count among `reads`, as do the next. */
    ARRAY(Read *) queries;          /* These wait for the next write to start. */
    bool has_put[SPACES];           /* Into the open batch. */
    InstanceId holder;
    void (*settle)(void *context);
    void *settle_context;
    bool game_is_full, closing;
    Seen seen;     /* Only over a shared backend. */
    Batch current; /* Keys that are as they were seen, and leased until the next write. */
    Micros leasing_resumes_at; /* After the backend was too slow to wait for. */
    Micros patience;           /* What late puts may still spend on waiting for other processes. */
    Micros patience_renews_at;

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

void store_before_reads(Store *store, void (*settle)(void *context), void *context) {
    store->settle = settle;
    store->settle_context = context;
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
    store->has_put[space] = true;
    if (!is_shared(store) || (space != SPACE_GAME && space != SPACE_SCORES)) return;
    batch_end_lease(&store->open, space, key, true);
    if (space == SPACE_GAME && seen_find(&store->seen, key)) seen_note(&store->seen, key, value);
}

static Read *add_read(Store *store, Keyspace space, size_t weight, Callback callback) {
    Read *read = NEW(Read);
    *read = (Read){.job = {.can_wait = weight, .space = space},
                   .callback = callback,
                   .weight = weight,
                   .deferred_at = NEVER};
    store->reads++;
    store->login_reads += !weight;
    store->game_reads += weight;
    return read;
}

static Read *submit_read(Store *store, Keyspace space, const char *key, bool can_wait,
                         Callback callback) {
    Read *read = add_read(store, space, can_wait, callback);
    page_add(&read->job.page, key, (Bytes){0});
    worker_submit(&store->worker, &read->job);
    return read;
}

static void free_read(Read *read) {
    page_free(&read->job.page);
    free((char *)read->query.key);
    free((char *)read->query.after);
    free(read);
}

/* Whatever a read has leased of the game's goes with the next write. One of several keys may have
 * leased some, even if it failed. */
static void end_leases(Store *store, const Job *job) {
    if (job->space != SPACE_GAME || job->query || (!job->ok && job->page.rows.count == 1)) return;
    for (size_t i = 0; i < job->page.rows.count; i++)
        store_end_lease(store, job->space, job->page.rows.items[i].key, true);
}

static void end_read(Store *store, const Read *read) {
    end_leases(store, &read->job);
    store->reads--;
    store->login_reads -= !read->weight;
    store->game_reads -= read->weight;
}

static Bytes first_value(const Read *read) {
    return buffer_bytes(&read->job.page.rows.items[0].value);
}

bool store_has_read_keys(const Store *store) {
    return store->seen.newer.changes.count;
}

bool store_refuses_late_puts(const Store *store) {
    return clock_now() < store->leasing_resumes_at || store_problem(store);
}

/* NULL if the time ran out. */
static Read *await_lease(Store *store, const char *key, bool *was_held) {
    for (Micros began_at = clock_now();; clock_sleep_until(clock_now() + LEASE_RETRY_WAIT)) {
        Read *read = submit_read(store, SPACE_GAME, key, false, (Callback){0});
        if (!worker_await(&store->worker, &read->job, began_at + LEASE_TIMEOUT)) return NULL;
        end_read(store, read);
        if (!read->job.holder) return read;
        *was_held = true;
        free_read(read);
        if (clock_now() >= began_at + store->patience) return NULL;
    }
}

/* All keys share one allowance for waiting on other processes, so that many contested keys hold up
 * the tick no longer than one. After a backend that is too slow, the next put does not wait at all.
 */
static Read *lease_again(Store *store, const char *key) {
    Micros began_at = clock_now();
    bool was_held = false, renews = began_at >= store->patience_renews_at;
    if (renews) store->patience = LEASE_TIMEOUT;
    Read *read = await_lease(store, key, &was_held);
    Micros now = clock_now();
    if (was_held) store->patience -= now - began_at;
    if (was_held && renews) store->patience_renews_at = now + PAUSE_AFTER_TIMEOUT;
    if (!was_held && !read) store->leasing_resumes_at = now + PAUSE_AFTER_TIMEOUT;
    return read;
}

/* A callback is all or nothing, so a put has to know now whether its key has changed. */
static bool is_as_seen(Store *store, const char *key, Failure *failure) {
    if (store_refuses_late_puts(store))
        return fail(failure, "'%s' cannot be checked for other zones' changes just now", key);
    Read *read = lease_again(store, key);
    if (!read)
        return fail(failure, "'%s' could not be checked for other zones' changes in time", key);
    bool is_same = read->job.ok && seen_matches(&store->seen, key, first_value(read));
    if (!read->job.ok)
        failure_set(failure, "'%s' cannot be checked: %s", key, read->job.failure.text);
    else if (!is_same)
        failure_set(failure, "another zone has changed '%s' since this one read it", key);
    free_read(read);
    return is_same;
}

bool store_has_room(const Store *store, Failure *failure) {
    return !store->game_is_full || fail(failure, "more than %d MiB of keys wait to be saved",
                                        STORE_UNWRITTEN_BYTES_MAX >> 20);
}

bool store_accepts(Store *store, const char *key, size_t size_bytes, Failure *failure) {
    if (size_bytes > store_value_bytes_max(store))
        return fail(failure, "'%s' would take %zu bytes, and a value has %zu at most", key,
                    size_bytes, store_value_bytes_max(store));
    if (!store_has_room(store, failure)) return false;
    if (!seen_find(&store->seen, key) || batch_find(&store->current, SPACE_GAME, key)) return true;
    if (!is_as_seen(store, key, failure)) return false;
    batch_end_lease(&store->current, SPACE_GAME, key, true);
    return true;
}

static bool takes_reads(const Store *store, size_t waiting, size_t more) {
    return !store->closing && waiting + more <= STORE_CALLBACKS_MAX;
}

bool store_get(Store *store, Keyspace space, const char *key, StoreCallback *done, void *context) {
    bool is_game = space == SPACE_GAME || space == SPACE_REQUESTS;
    if (!takes_reads(store, is_game ? store->game_reads : store->login_reads, 1)) return false;
    submit_read(store, space, key, is_game, (Callback){done, context});
    return true;
}

static int compare_rows(const void *first, const void *second) {
    return strcmp(((const Row *)first)->key, ((const Row *)second)->key);
}

bool store_get_all(Store *store, const char *const *keys, size_t count, PageCallback *done,
                   void *context) {
    if (!takes_reads(store, store->game_reads, MAX(count, 1))) return false;
    Read *read = add_read(store, SPACE_GAME, MAX(count, 1), (Callback){.context = context});
    Page *page = &read->job.page;
    read->on_page = done;
    for (size_t i = 0; i < count; i++) page_add(page, keys[i], (Bytes){0});
    if (count) qsort(page->rows.items, count, sizeof(Row), compare_rows);
    worker_submit(&store->worker, &read->job);
    return true;
}

static void submit_queries(Store *store) {
    for (size_t i = 0; i < store->queries.count; i++)
        worker_submit(&store->worker, &store->queries.items[i]->job);
    store->queries.count = 0;
}

bool store_query(Store *store, const Query *query, PageCallback *done, void *context) {
    if (!takes_reads(store, store->game_reads, 1)) return false;
    Read *read = add_read(store, query->space, 1, (Callback){.context = context});
    read->on_page = done;
    read->query = *query;
    read->query.key = copy_string(query->key);
    read->query.after = query->after ? copy_string(query->after) : NULL;
    read->job.query = &read->query;
    ARRAY_PUSH(store->queries, read);
    return true;
}

/* A query waits for this, so that it also sees what its own callback goes on to put. */
static void release_queries(Store *store) {
    for (size_t i = 0; i < store->queries.count; i++) {
        if (!store->has_put[store->queries.items[i]->query.space]) continue;
        store->urgent = true;
        return;
    }
    submit_queries(store);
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
    memset(store->has_put, 0, sizeof store->has_put);
    submit_queries(store);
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
static const Change *newer_change(const Store *store, Keyspace space, const char *key) {
    const Change *open = batch_find(&store->open, space, key);
    const Change *written = batch_find(&store->written, space, key);
    return open && open->has_value ? open : written && written->has_value ? written : NULL;
}

/* The write that is under way may be ending the very lease that the read took. */
static bool must_wait(const Store *store, const Job *job) {
    if (!job->ok) return job->holder && job->space == SPACE_GAME;
    for (size_t i = 0; i < job->page.rows.count; i++) {
        const Change *written =
            batch_find(&store->written, job->space, job->page.rows.items[i].key);
        if (written && written->ends_lease) return true;
    }
    return false;
}

/* Returns whether the row has the key's value. */
static bool update_row(Store *store, const Job *job, Row *row) {
    const Change *newer =
        job->ok || !is_shared(store) ? newer_change(store, job->space, row->key) : NULL;
    if (newer || !job->ok) row->value.size = 0;
    if (newer) buffer_append(&row->value, newer->value.data, newer->value.size);
    if (job->ok && is_shared(store) && job->space == SPACE_GAME) {
        seen_note(&store->seen, row->key, buffer_bytes(&row->value));
        batch_end_lease(&store->current, job->space, row->key, true);
    }
    return newer || job->ok;
}

static void answer_read(Store *store, Read *read) {
    Job *job = &read->job;
    bool ok = !job->query || job->ok;
    for (size_t i = 0; !job->query && i < job->page.rows.count; i++)
        ok &= update_row(store, job, &job->page.rows.items[i]);
    if (!ok && !job->holder && !(job->query && store_problem(store)))
        log_error("cannot read '%s': %s", job->query ? job->query->key : job->page.rows.items->key,
                  job->failure.text);
    store->holder = job->holder;
    if (read->on_page)
        read->on_page(read->callback.context, ok, &job->page);
    else
        read->callback.run(read->callback.context, ok, first_value(read));
}

/* A read has no callback if a put has given up waiting for it. */
static void finish_read(Store *store, Read *read) {
    Job *job = &read->job;
    bool is_awaited = read->callback.run || read->on_page;
    store->reads_back++;
    if (store->settle) store->settle(store->settle_context);
    if (is_awaited && !job->query && must_wait(store, job)) {
        if (!job->ok) end_leases(store, job); /* Their next holder may be waiting for these. */
        if (!read->is_last_try) {
            ARRAY_PUSH(store->deferred, read);
            return;
        }
        job->holder = 0;
        job->ok = fail(&job->failure, "other zones keep it busy");
    }
    end_read(store, read);
    if (is_awaited) answer_read(store, read);
    free_read(read);
}

static void resubmit(Store *store, size_t index) {
    Job *job = &store->deferred.items[index]->job;
    ARRAY_SWAP_REMOVE(store->deferred, index);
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
    store->game_is_full = unwritten_bytes(store, SPACE_GAME) +
                              unwritten_bytes(store, SPACE_SCORES) +
                              unwritten_bytes(store, SPACE_REQUESTS) >
                          STORE_UNWRITTEN_BYTES_MAX;
}

void store_poll(Store *store) {
    release_queries(store);
    finish_jobs(store, false);
}

/* Reads that their callbacks start are left to the next round. */
static void finish_reads(Store *store) {
    uint64_t last = store->reads_back + store->reads - store->deferred.count - store->queries.count;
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
        submit_queries(store);
        finish_jobs(store, true);
    }
    store_flush(store);
    bool saved = !store_has_unsaved(store);
    answer_commits(store, store->commits.count, false);
    worker_stop(&store->worker);
    store->backend->close(store->backend);
    batch_free(&store->open);
    batch_free(&store->current);
    seen_free(&store->seen);
    free(store->commits.items);
    free(store->deferred.items);
    free(store->queries.items);
    free(store);
    return saved;
}
