/* One JetStream stream of values under keys, for one thread. Calls block, for 2 s at most.
 *
 * The library's key-value calls are not used: they read from any replica, which may lag, and do not
 * tell a lost race from a failure. */
#pragma once

#include "server/store/nats/nats.h"
#include "support/clock.h"

#define REVISION_ANY UINT64_MAX

typedef enum StreamKind {
    STREAM_BUCKET, /* A key-value bucket: only a key's newest value stays. */
    STREAM_LOG     /* Every value stays until it is erased. */
} StreamKind;

typedef struct StreamOptions {
    const char *name;
    StreamKind kind;
    Micros lifetime; /* Of a value, at least (for ever). */
} StreamOptions;

typedef struct Stream {
    Nats *nats;
    Buffer name, subject, query;
    size_t prefix_bytes; /* Of `subject`, before the key. */
    Micros retry_at;     /* Until then calls fail at once, or a queue would wait for each. */
    bool is_full;        /* The last put failed for lack of room. */
    natsSubscription *replay;
} Stream;

/* Zero is ready to use. */
typedef struct Entry {
    uint64_t revision; /* Rises through the whole stream. 0 if there is no such entry. */
    Buffer key, value;
} Entry;

typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_CONFLICT, /* The key has another revision. */
    OUTCOME_UNKNOWN   /* A failure, after which the value may still be stored. */
} Outcome;

/* Creates it if need be. Close it after a failure too. */
bool stream_open(Stream *stream, Nats *nats, const StreamOptions *options, Failure *failure);
void stream_close(Stream *stream);

bool stream_get(Stream *stream, const char *key, Entry *entry, Failure *failure);

/* The oldest entry after a revision, of one key or with NULL of any. */
bool stream_next(Stream *stream, const char *key, uint64_t after, Entry *entry, Failure *failure);

/* The same as stream_next for any key, without a round trip for each entry. Call it with the last
 * entry's revision for as long as `stream->replay` is set. The end of that is no proof that there
 * is no newer entry, unless it comes with one. */
bool stream_replay_next(Stream *stream, uint64_t after, Entry *entry, Failure *failure);

/* Stores the value if `*revision` is the key's, and updates it. 0 is that of an unused key. */
Outcome stream_put(Stream *stream, const char *key, Bytes value, uint64_t *revision,
                   Failure *failure);

/* The same, where another process may be putting the key too. */
Outcome stream_contend(Stream *stream, const char *key, Bytes value, uint64_t *revision,
                       Failure *failure);

/* False if no server answered. A purge would drop many entries at once, but nats-server 2.9.10 goes
 * on counting those against its limits, so that any store is full in the end. */
bool stream_erase(Stream *stream, uint64_t revision);

void entry_free(Entry *entry);
