#include "server/store/nats/jetstream.h"

#include "server/store/nats/journal.h"
#include "support/containers/queue.h"

#include <string.h>

#define CHECKPOINT_INTERVAL_DEFAULT SECONDS(30)
#define COMPACTION_INTERVAL SECONDS(2)

/* A checkpoint is due early once the journal has outgrown what the checkpoint costs. */
enum {
    JOURNAL_BYTES_MIN = 128 << 10,
    JOURNAL_BYTES_MAX = 32 << 20, /* A recovery has to read it all. */
    PUT_COST_BYTES = 2 << 10,     /* Beside those of its value. */
    CHANGE_OVERHEAD_BYTES = 16
};

/* Ending a lease costs a round trip, so a large write leaves most to end between other jobs. */
enum {
    LEASES_ENDED_WITH_WRITE_MAX = 32,
    REVISITS_PER_STEP = 32
};

typedef struct JetStream {
    Backend backend;
    JetStreamOptions options;
    Journal journal;
    Records records;
    Leases leases;
    Queue ending, stale; /* Of keys, since a lease may be gone when its turn comes. */
    Queue held[SPACES];  /* Of keys that another process had when `follow` passed them. */
    bool ends_leases;    /* The last write has left some to `tidy`. */

    Micros checkpoint_at;
    uint64_t checkpoint_revision; /* Of the one under way, or 0. */
    size_t checkpoint_keys_left;
    size_t checkpoint_cost_bytes; /* Of the next one. */
    size_t growth_bytes;          /* At most, of the records once they have every write. */
    Micros compact_at;
} JetStream;

static void queue_key(Queue *queue, Keyspace space, const char *key) {
    Buffer item = {0};
    *buffer_extend(&item, 1) = (uint8_t)space;
    buffer_append(&item, key, strlen(key) + 1);
    queue_push(queue, buffer_bytes(&item));
    buffer_free(&item);
}

static Lease *front_lease(const JetStream *own, const Queue *queue) {
    Bytes item = queue_front(queue);
    return leases_find(&own->leases, item.data[0], (const char *)item.data + 1);
}

/* A try that failed may still have taken the lease, so that one must be ended. */
static Lease *take_lease(JetStream *own, Keyspace space, const char *key, InstanceId *holder,
                         Failure *failure) {
    if (own->journal.fenced) {
        failure_set(failure, "this zone has lost its leases");
        return NULL;
    }
    bool was_known = leases_find(&own->leases, space, key);
    Lease *lease = leases_take(&own->leases, space, key, holder, failure);
    if (!lease && !was_known && leases_find(&own->leases, space, key))
        queue_key(&own->ending, space, key);
    return lease;
}

static bool take_record(Backend *backend, Keyspace space, const char *key, Buffer *value,
                        InstanceId *holder, Failure *failure) {
    const Lease *lease = take_lease((JetStream *)backend, space, key, holder, failure);
    if (lease) buffer_append(value, lease->value.data, lease->value.size);
    return lease;
}

typedef struct Scan {
    JetStream *own;
    Keyspace space;
    RecordVisitor *visit;
    void *context;
} Scan;

static bool visit_current(void *context, const char *key, Bytes value, Failure *failure) {
    const Scan *scan = context;
    const Lease *lease = leases_find(&scan->own->leases, scan->space, key);
    if (lease) value = buffer_bytes(&lease->value);
    return !value.size || scan->visit(scan->context, key, value, failure);
}

static bool scan_space(Backend *backend, Keyspace space, RecordVisitor *visit, void *context,
                       Failure *failure) {
    JetStream *own = (JetStream *)backend;
    return records_scan(&own->records, space, &(uint64_t){0}, visit_current,
                        &(Scan){own, space, visit, context}, failure);
}

static bool read_record(Backend *backend, Keyspace space, const char *key, Buffer *value,
                        Failure *failure) {
    Bytes found;
    if (!leases_peek(&((JetStream *)backend)->leases, space, key, &found, &(bool){0}, failure))
        return false;
    buffer_append(value, found.data, found.size);
    return true;
}

static bool visit_followed(void *context, const char *key, const LeasedRecord *record,
                           Failure *failure) {
    const Scan *scan = context;
    JetStream *own = scan->own;
    const Lease *lease = leases_find(&own->leases, scan->space, key);
    bool is_own = lease && lease->revision >= record->revision;
    if (record->holder && record->holder != own->options.own)
        queue_push(&own->held[scan->space], (Bytes){(const uint8_t *)key, strlen(key) + 1});
    return scan->visit(scan->context, key, is_own ? buffer_bytes(&lease->value) : record->value,
                       failure);
}

/* A holder that dies leaves its last values in its journal, where only a read finds them. */
static bool revisit_held(const Scan *scan, Failure *failure) {
    Queue *held = &scan->own->held[scan->space];
    bool ok = true;
    for (size_t left = MIN(held->count, REVISITS_PER_STEP); ok && left; left--) {
        char *key = copy_string((const char *)queue_pop(held).data);
        Bytes value;
        bool is_held;
        ok = leases_peek(&scan->own->leases, scan->space, key, &value, &is_held, failure) &&
             scan->visit(scan->context, key, value, failure);
        if (!ok || is_held) queue_push(held, (Bytes){(const uint8_t *)key, strlen(key) + 1});
        free(key);
    }
    return ok;
}

static bool follow_space(Backend *backend, Keyspace space, uint64_t *revision, RecordVisitor *visit,
                         void *context, bool *is_current, Failure *failure) {
    Scan scan = {(JetStream *)backend, space, visit, context};
    return records_follow(&scan.own->records, space, revision, visit_followed, &scan, is_current,
                          failure) &&
           (!*is_current || revisit_held(&scan, failure));
}

/* A score, or a key that is put without a get, overwrites whatever another zone is doing to it.
 * Waiting for that zone could deadlock, since it may be waiting for this one. */
static bool prepare(JetStream *own, const Change *change, Failure *failure) {
    InstanceId holder = 0;
    if (change->space == SPACE_BANS)
        return records_put(&own->records, change->space, change->key,
                           &(LeasedRecord){.revision = REVISION_ANY,
                                           .is_uncontested = true,
                                           .value = buffer_bytes(&change->value)},
                           failure) == OUTCOME_DONE;
    bool overwrites = change->space == SPACE_GAME || change->space == SPACE_SCORES;
    if (take_lease(own, change->space, change->key, overwrites ? NULL : &holder, failure))
        return true;
    return holder && fail(failure, "'%s' is held by another zone", change->key);
}

static size_t growth_of(const JetStream *own, const Change *change) {
    const Lease *lease = leases_find(&own->leases, change->space, change->key);
    return lease ? change->value.size - MIN(change->value.size, lease->value.size) : 0;
}

/* A write that the records had no room for would be committed, and could never be read. */
static bool has_room_for(JetStream *own, const Batch *batch, Failure *failure) {
    size_t needed_bytes = 0;
    for (size_t i = 0; i < batch->changes.count; i++) {
        const Change *change = batch->changes.items[i];
        if (is_journaled(change))
            needed_bytes += strlen(change->key) + change->value.size + CHANGE_OVERHEAD_BYTES +
                            growth_of(own, change);
    }
    return !needed_bytes ||
           records_may_grow(&own->records, (int64_t)(needed_bytes + own->growth_bytes), 2, failure);
}

static void apply(JetStream *own, const Change *change) {
    Lease *lease = leases_find(&own->leases, change->space, change->key);
    if (!lease) return;
    if (change->has_value) {
        own->growth_bytes += growth_of(own, change);
        if (!lease->stale && !change->ends_lease)
            own->checkpoint_cost_bytes += PUT_COST_BYTES + 2 * change->value.size;
        lease->value.size = 0;
        buffer_append(&lease->value, change->value.data, change->value.size);
        if (!lease->stale) queue_key(&own->stale, lease->space, lease->key);
        lease->stale = true;
    }
    if (!change->ends_lease || lease->ending) return;
    lease->ending = true;
    queue_key(&own->ending, lease->space, lease->key);
}

/* Returns whether to go on. What fails is safe in the journal, and waits for the next write. */
static bool end_leases(JetStream *own, size_t count) {
    for (; count && own->ending.count && !own->journal.fenced; count--, queue_pop(&own->ending)) {
        Lease *lease = front_lease(own, &own->ending);
        if (lease && lease->ending && !leases_end(&own->leases, lease, &(Failure){0})) return false;
    }
    return !count && own->ending.count;
}

/* Whether a put has lacked room since the last call. */
static bool take_lack_of_room(JetStream *own) {
    bool lacked = own->journal.stream.is_full || own->records.is_exhausted;
    for (Keyspace space = 0; space < SPACES; space++) {
        lacked |= own->records.buckets[space].is_full;
        own->records.buckets[space].is_full = false;
    }
    own->journal.stream.is_full = own->records.is_exhausted = false;
    return lacked;
}

/* Compaction needs no room, and may leave enough for a checkpoint, which frees the rest. */
static void make_room(JetStream *own) {
    if (clock_now() < own->compact_at || !take_lack_of_room(own)) return;
    journal_compact(&own->journal);
    own->compact_at = clock_now() + COMPACTION_INTERVAL;
    own->checkpoint_at = LONG_AGO;
}

static bool write_batch(Backend *backend, const Batch *batch, Failure *failure) {
    JetStream *own = (JetStream *)backend;
    Change *const *changes = batch->changes.items;
    bool ok = true, was_fenced = own->journal.fenced;
    for (size_t i = 0; ok && i < batch->changes.count; i++)
        ok = !changes[i]->has_value || prepare(own, changes[i], failure);
    ok = ok && has_room_for(own, batch, failure) && journal_append(&own->journal, batch, failure);
    if (own->journal.fenced && !was_fenced) own->options.on_fenced(own->options.context);
    for (size_t i = 0; ok && i < batch->changes.count; i++) apply(own, changes[i]);
    if (ok) own->ends_leases = end_leases(own, LEASES_ENDED_WITH_WRITE_MAX);
    make_room(own);
    return ok;
}

static bool begin_checkpoint(JetStream *own) {
    Micros now = clock_now();
    size_t journal_bytes_max =
        MIN(JOURNAL_BYTES_MIN + own->checkpoint_cost_bytes, JOURNAL_BYTES_MAX);
    if (!own->stale.count ||
        (now < own->checkpoint_at && own->journal.appended_bytes < journal_bytes_max))
        return false;
    own->checkpoint_at = now + own->options.checkpoint_interval;
    own->checkpoint_revision = own->journal.confirmed;
    own->checkpoint_keys_left = own->stale.count;
    own->journal.appended_bytes = own->checkpoint_cost_bytes = 0;
    return true;
}

static bool advance_checkpoint(JetStream *own) {
    if (own->journal.fenced || (!own->checkpoint_revision && !begin_checkpoint(own))) return false;
    Lease *lease = front_lease(own, &own->stale);
    if (lease && lease->stale && !leases_checkpoint(&own->leases, lease, &(Failure){0}))
        return false;
    queue_pop(&own->stale);
    if (--own->checkpoint_keys_left) return true;
    journal_trim(&own->journal, own->checkpoint_revision);
    own->checkpoint_revision = 0;
    own->growth_bytes = MIN(own->growth_bytes, own->journal.appended_bytes);
    return true;
}

/* One record at a time, so that a login or a commit never waits behind thousands. */
static bool tidy(Backend *backend) {
    JetStream *own = (JetStream *)backend;
    if (own->ends_leases) {
        own->ends_leases = end_leases(own, 1);
        return true;
    }
    bool has_swept = journal_sweep(&own->journal);
    return advance_checkpoint(own) || leases_recover_next(&own->leases) || has_swept;
}

static void close_backend(Backend *backend) {
    JetStream *own = (JetStream *)backend;
    if (leases_close(&own->leases)) journal_trim(&own->journal, REVISION_ANY);
    while (journal_sweep(&own->journal)) continue;
    journal_close(&own->journal);
    records_close(&own->records);
    queue_free(&own->ending);
    queue_free(&own->stale);
    for (Keyspace space = 0; space < SPACES; space++) queue_free(&own->held[space]);
    free(own);
}

/* The journals of processes that have died may be what fills the store. */
static bool begin_journal(JetStream *own, Failure *failure) {
    if (journal_begin(&own->journal, failure)) return true;
    make_room(own);
    return journal_begin(&own->journal, failure);
}

Backend *jetstream_backend_open(const JetStreamOptions *options, Failure *failure) {
    JetStream *own = NEW(JetStream);
    *own = (JetStream){.backend = {.read = read_record,
                                   .scan = scan_space,
                                   .follow = follow_space,
                                   .write = write_batch,
                                   .close = close_backend,
                                   .take = take_record,
                                   .tidy = tidy,
                                   .value_bytes_max = RECORD_VALUE_BYTES_MAX},
                       .options = *options,
                       .leases = {.journal = &own->journal,
                                  .records = &own->records,
                                  .is_silent = options->is_silent,
                                  .context = options->context}};
    if (!options->checkpoint_interval)
        own->options.checkpoint_interval = CHECKPOINT_INTERVAL_DEFAULT;
    own->checkpoint_at = clock_now() + own->options.checkpoint_interval;
    if (journal_open(&own->journal, options->nats, options->own, failure) &&
        begin_journal(own, failure) && records_open(&own->records, options->nats, failure))
        return &own->backend;
    close_backend(&own->backend);
    return NULL;
}
