/* Changes that are written together. It keeps only the newest for each key. Zero is empty. */
#pragma once

#include "support/buffer.h"
#include "support/memory.h"

#include <stdbool.h>

/* Each has keys of its own. Journals hold these numbers. */
typedef enum Keyspace {
    SPACE_ACCOUNTS,
    SPACE_BANS,
    SPACE_GAME,
    SPACE_NAMES,
    SPACE_SCORES,
    SPACE_REQUESTS
} Keyspace;

#define SPACES (SPACE_REQUESTS + 1)

/* The one key among the names that is no name. A server that misses it indexes the accounts. */
#define NAMES_VERSION_KEY "folding"

typedef struct Change {
    Keyspace space;
    const char *key;
    Buffer value;   /* Empty removes the key. */
    bool has_value; /* Only a shared backend gets a change without one. */
    bool ends_lease;
} Change;

typedef struct Batch {
    ARRAY(Change *) changes;
    void *index; /* A balanced tree, since players choose the keys and could flood a hash. */
    size_t size_bytes[SPACES];
} Batch;

/* As stored. */
const char *space_name(Keyspace space);

void batch_put(Batch *batch, Keyspace space, const char *key, Bytes value);
void batch_end_lease(Batch *batch, Keyspace space, const char *key, bool ends);
Change *batch_find(const Batch *batch, Keyspace space, const char *key);
void batch_free(Batch *batch);
