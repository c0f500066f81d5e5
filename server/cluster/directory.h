/* Who is in the cluster. Five times a lease, each process puts its announcement in a bucket, for
 * those that start later, and publishes it, for those that run.
 *
 * Another's silence is measured in this process's own successful beats, and never by a clock. So
 * neither an outage of NATS nor a pause of the listener makes anybody look dead. */
#pragma once

#include "server/cluster/instance.h"
#include "server/store/nats/options.h"

typedef struct Directory Directory;

Directory *directory_open(Nats *nats, const Instance *own, Failure *failure);

/* Tells the others that this process has stopped. Takes NULL. */
void directory_close(Directory *directory);

/* Each beat needs a new call of this, so a stuck tick falls silent. Draining is told at once, and
 * from then on the beats go by themselves, since the last save has no ticks. */
void directory_set_own(Directory *directory, const Instance *own);

/* Replaces `instances`, with this process among them, if anything has changed since the last call.
 */
bool directory_copy(Directory *directory, Instances *instances);

/* Whether the last beat got through. */
bool directory_is_reachable(Directory *directory);

/* From any thread. */
bool directory_is_silent(Directory *directory, InstanceId id);
