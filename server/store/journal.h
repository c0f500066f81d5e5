/* Where a process commits its writes, since JetStream cannot change several keys as one.
 *
 * Each process appends to a journal of its own, and each append names the revision before it. So
 * anyone can stop a process for good by adding an entry, a fence, however long that process has
 * been paused and whatever it believes. What stands before the fence is all that it ever committed.
 *
 * An entry is [part, parts, bytes], and the parts of a write join into a list of
 * [space, key, value]. A fence is empty. */
#pragma once

#include "server/store/backend.h"
#include "server/store/stream.h"

#include <freshet/value.h>

typedef struct Journal {
    Stream stream;
    InstanceId own;
    uint64_t revision;  /* Of its newest entry. */
    uint64_t confirmed; /* The revision of its newest write that did not seem to fail. */
    uint64_t appended_bytes;
    bool fenced;
} Journal;

/* Close it after a failure too. */
bool journal_open(Journal *journal, Nats *nats, InstanceId own, Failure *failure);
void journal_close(Journal *journal);

/* Commits a list of changes. An empty one only checks that there is no fence. */
bool journal_append(Journal *journal, FreshetValue changes, Failure *failure);

/* Drops a holder's entries before a revision, once the records have what they say. */
void journal_trim(Journal *journal, InstanceId holder, uint64_t before);

typedef void ChangeVisitor(void *context, uint64_t revision, Space space, const char *key,
                           Bytes value);

/* Fences another process, and visits its changes from the oldest. Gives the fence's revision. */
bool journal_seize(Journal *journal, InstanceId holder, ChangeVisitor *visit, void *context,
                   uint64_t *fence, Failure *failure);
