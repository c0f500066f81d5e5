#include "server/cluster/directory.h"

#include "support/log.h"

enum {
    BEATS_PER_LEASE = 5
};

static void on_announcement(void *context, Bytes json) {
    Directory *directory = context;
    Instance heard;
    if (!instance_decode(json, &heard)) return;
    pthread_mutex_lock(&directory->lock);
    Instances *others = &directory->others;
    Instance *known = instances_find(others, heard.id);
    if (known && heard.stopped)
        ARRAY_SWAP_REMOVE(*others, known - others->items);
    else if (known)
        *known = heard;
    else if (!heard.stopped && heard.id != directory->own.id && others->count < INSTANCES_MAX)
        ARRAY_PUSH(*others, heard);
    directory->has_changed = true;
    pthread_mutex_unlock(&directory->lock);
}

static bool announce(Directory *directory, const Instance *own, Failure *failure) {
    Nats *nats = directory->bucket.nats;
    Buffer json = {0};
    instance_encode(own, &json);
    if (nats_is_connected(nats))
        natsConnection_Publish(nats->connection, directory->subscription.subject.text, json.data,
                               (int)json.size);
    Outcome outcome = stream_put(&directory->bucket, instance_id_text(own->id).text,
                                 buffer_bytes(&json), &(uint64_t){REVISION_ANY}, failure);
    buffer_free(&json);
    return outcome == OUTCOME_DONE;
}

/* With the lock. A failed beat starts every count again. Gives one that has fallen silent, or 0. */
static InstanceId count_beat(Directory *directory, bool got_through) {
    InstanceId silent = 0;
    Micros now = clock_now();
    Micros passed = MIN(now - directory->beat_at, directory->own.lease / BEATS_PER_LEASE);
    directory->beat_at = now;
    directory->is_reachable = got_through;
    directory->listened = got_through ? directory->listened + passed : 0;
    directory->has_changed = true;
    for (size_t i = directory->others.count; i--;) {
        Instance *other = &directory->others.items[i];
        other->silence = got_through ? other->silence + passed : 0;
        if (other->silence <= other->lease) continue;
        log_warn("the instance %s of the zone %s has fallen silent", other->name, other->zone);
        silent = other->id;
        ARRAY_SWAP_REMOVE(directory->others, i);
    }
    return silent;
}

/* The bucket would keep it for the longest lease that any process has ever had. */
static void erase_announcement(Directory *directory, InstanceId id) {
    Entry entry = {0};
    if (stream_get(&directory->bucket, instance_id_text(id).text, &entry, &(Failure){0}) &&
        entry.revision)
        stream_erase(&directory->bucket, entry.revision);
    entry_free(&entry);
}

static void beat(void *context) {
    Directory *directory = context;
    pthread_mutex_lock(&directory->lock);
    Instance own = directory->own;
    bool is_alive = directory->own_is_fresh || own.draining;
    directory->own_is_fresh = false;
    pthread_mutex_unlock(&directory->lock);
    if (!is_alive) return;
    bool got_through = subscription_renew(&directory->subscription, &(Failure){0}) &&
                       announce(directory, &own, &(Failure){0});
    pthread_mutex_lock(&directory->lock);
    InstanceId silent = count_beat(directory, got_through);
    pthread_mutex_unlock(&directory->lock);
    if (silent) erase_announcement(directory, silent);
}

static bool read_bucket(Directory *directory, Failure *failure) {
    Entry entry = {0};
    bool ok = true;
    for (int i = 0; ok && i < INSTANCES_MAX && (!i || entry.revision); i++) {
        ok = stream_next(&directory->bucket, NULL, entry.revision, &entry, failure);
        if (ok) on_announcement(directory, buffer_bytes(&entry.value));
    }
    entry_free(&entry);
    return ok;
}

bool directory_open(Directory *directory, Nats *nats, const Instance *own, Failure *failure) {
    *directory = (Directory){.subscription = {nats, nats_subject(nats, "directory", ""),
                                              on_announcement, .context = directory},
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .own = *own,
                             .has_changed = true,
                             .is_reachable = true,
                             .beat_at = clock_now()};
    StreamOptions bucket = {.name = "directory", .lifetime = own->lease};
    return stream_open(&directory->bucket, nats, &bucket, failure) &&
           subscription_renew(&directory->subscription, failure) &&
           read_bucket(directory, failure) && announce(directory, own, failure) &&
           periodic_start(&directory->heartbeat, beat, directory, own->lease / BEATS_PER_LEASE,
                          failure);
}

void directory_close(Directory *directory) {
    periodic_stop(&directory->heartbeat);
    subscription_end(&directory->subscription);
    directory->own.stopped = true;
    if (directory->heartbeat.is_running) announce(directory, &directory->own, &(Failure){0});
    stream_close(&directory->bucket);
    free(directory->others.items);
}

void directory_set_own(Directory *directory, const Instance *own) {
    pthread_mutex_lock(&directory->lock);
    bool is_news = own->draining != directory->own.draining;
    directory->own = *own;
    directory->own_is_fresh = true;
    pthread_mutex_unlock(&directory->lock);
    if (is_news) periodic_wake(&directory->heartbeat);
}

bool directory_copy(Directory *directory, Instances *instances) {
    pthread_mutex_lock(&directory->lock);
    bool has_changed = directory->has_changed;
    directory->has_changed = false;
    if (has_changed) {
        instances->count = 0;
        ARRAY_PUSH(*instances, directory->own);
        for (size_t i = 0; i < directory->others.count; i++)
            ARRAY_PUSH(*instances, directory->others.items[i]);
    }
    pthread_mutex_unlock(&directory->lock);
    return has_changed;
}

bool directory_is_silent(Directory *directory, InstanceId id) {
    pthread_mutex_lock(&directory->lock);
    bool is_silent =
        directory->listened > directory->own.lease && !instances_find(&directory->others, id);
    pthread_mutex_unlock(&directory->lock);
    return is_silent;
}
