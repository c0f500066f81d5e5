/* Where a process commits its writes, since JetStream cannot change several keys as one.
 *
 * Each process appends to a journal of its own, and each append names the revision before it. So
 * anyone can stop a process for good by adding an entry, a fence, however long that process has
 * been paused and whatever it believes. What stands before the fence is all that it ever committed.
 *
 * An entry is [part, parts, bytes], and the parts of a write join into a list of
 * [space, key, value]. A fence is empty. */
#pragma once

#include "protocol/values/pack.h"
#include "server/store/backend.h"
#include "server/store/nats/stream.h"
#include "support/containers/queue.h"

typedef struct Journal {
    Stream stream;
    InstanceId own;
    uint64_t revision;  /* Of its newest entry. */
    uint64_t confirmed; /* The revision of its newest write that did not seem to fail. */
    uint64_t appended_bytes;
    bool fenced;
    Queue entries, obsolete; /* Of revisions: its own, and those of any journal to be erased. */
} Journal;

typedef void ChangeVisitor(void *context, uint64_t revision, Keyspace space, const char *key,
                           Bytes value);

/* Joins the parts of one journal's entries, from the oldest, into writes. Set the first three
 * members. */
typedef struct Replay {
    ChangeVisitor *visit; /* For each change of a whole write. */
    void *context;
    void (*on_first_part)(void *context); /* Optional. */
    Decoder decoder;
    Buffer whole;
    uint64_t next_part;
} Replay;

/* False if it is damaged. */
bool replay_entry(Replay *replay, const Entry *entry, Failure *failure);
void replay_free(Replay *replay);

static inline bool is_journaled(const Change *change) {
    return change->has_value && change->space != SPACE_BANS;
}

/* Close it after a failure too. */
bool journal_open(Journal *journal, Nats *nats, InstanceId own, Failure *failure);
void journal_close(Journal *journal);

/* Appends the first entry, which is an empty write. */
bool journal_begin(Journal *journal, Failure *failure);

/* Commits the changes that are journaled. With none, it only checks that there is no fence. */
bool journal_append(Journal *journal, const Batch *batch, Failure *failure);

/* Once the records have what they say, the entries before a revision are obsolete. Each sweep
 * erases one, and says whether to go on. */
void journal_trim(Journal *journal, uint64_t before);
bool journal_sweep(Journal *journal);

/* Fences another process, visits its changes from the oldest, and lists what precedes the fence. */
bool journal_recover(Journal *journal, InstanceId holder, ChangeVisitor *visit, void *context,
                     Queue *entries, Failure *failure);

/* Erases the obsolete writes of all processes. See compaction.c. */
void journal_compact(Journal *journal);
