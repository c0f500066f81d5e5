/* Who is in the cluster. Five times a lease, each process puts its announcement in a bucket, for
 * those that start later, and publishes it, for those that run.
 *
 * Another's silence is measured in this process's own successful beats, and never by a clock. So
 * neither an outage of NATS nor a pause of the listener makes anybody look dead. */
#pragma once

#include "server/cluster/instance.h"
#include "server/cluster/subscription.h"
#include "server/store/nats/stream.h"
#include "server/store/thread.h"

typedef struct Directory {
    Stream bucket;
    Subscription subscription;
    Periodic heartbeat;
    atomic_bool is_reachable; /* The last beat got through. */

    pthread_mutex_t lock;
    Instance own;
    Instances others;
    bool own_is_fresh, has_changed;
    Micros beat_at;
    Micros listened; /* Without a break. */
} Directory;

bool directory_open(Directory *directory, Nats *nats, const Instance *own, Failure *failure);

/* Tells the others that this process has stopped. Call it after a failure too. */
void directory_close(Directory *directory);

/* Each beat needs a new call of this, so a stuck tick falls silent. Draining is told at once, and
 * from then on the beats go by themselves, since the last save has no ticks. */
void directory_set_own(Directory *directory, const Instance *own);

/* Replaces `instances`, with this process among them, if anything has changed since the last call.
 */
bool directory_copy(Directory *directory, Instances *instances);

/* From any thread. */
bool directory_is_silent(Directory *directory, InstanceId id);
