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
#include "server/store/nats/replay.h"
#include "support/containers/queue.h"

#include <freshet/value.h>

typedef struct Journal {
    Stream stream;
    InstanceId own;
    uint64_t revision;  /* Of its newest entry. */
    uint64_t confirmed; /* The revision of its newest write that did not seem to fail. */
    uint64_t appended_bytes;
    bool fenced;
    Queue entries, obsolete; /* Of revisions: its own, and those of any journal to be erased. */
} Journal;

/* Close it after a failure too. */
bool journal_open(Journal *journal, Nats *nats, InstanceId own, Failure *failure);
void journal_close(Journal *journal);

/* Appends the first entry, which is an empty write. */
bool journal_begin(Journal *journal, Failure *failure);

/* Commits a list of changes. An empty one only checks that there is no fence. */
bool journal_append(Journal *journal, FreshetValue changes, Failure *failure);

/* Once the records have what they say, entries are obsolete: its own before a revision, or those of
 * a journal that it has recovered. Each sweep erases one, and says whether to go on. */
void journal_trim(Journal *journal, uint64_t before);
void journal_trim_recovered(Journal *journal, Queue *entries);
bool journal_sweep(Journal *journal);

/* Fences another process, visits its changes from the oldest, and lists what precedes the fence. */
bool journal_recover(Journal *journal, InstanceId holder, ChangeVisitor *visit, void *context,
                     Queue *entries, Failure *failure);
