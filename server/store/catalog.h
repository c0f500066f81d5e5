/* Answers the queries that go by order, on the store's thread: keys by prefix, and ranks.
 *
 * Neither backend can count ranks quickly, and NATS has no order of keys. So from its first query
 * on, such a space has a mirror in memory, which follows this process's writes and the others'.
 * A query runs in short steps, so that no login or commit waits for a mirror to fill. */
#pragma once

#include "server/store/backend.h"
#include "server/store/mirror.h"

enum {
    PAGE_BYTES_MAX = 4 << 20 /* A listing ends with the value that passes it. */
};

typedef struct Query {
    Keyspace space;
    const char *key;   /* A prefix, or for scores what mirror_list_scores takes. */
    const char *after; /* A listing starts past this key. It may be NULL. */
    size_t skip, count;
} Query;

typedef enum QueryState {
    QUERY_FAILED,
    QUERY_UNFINISHED,
    QUERY_DONE
} QueryState;

typedef struct MirroredSpace {
    Keyspace space;
    Mirror mirror;
    bool is_used, is_filled;
    Buffer last_key;   /* That was loaded from a backend of this process alone. */
    uint64_t revision; /* Up to which a shared one has been followed. */
} MirroredSpace;

/* Zero is ready to use. */
typedef struct Catalog {
    MirroredSpace spaces[SPACES];
} Catalog;

/* Call it with the same page for as long as it is unfinished. */
QueryState catalog_advance(Catalog *catalog, Backend *backend, const Query *query, Page *page,
                           Failure *failure);
void catalog_on_written(Catalog *catalog, const Batch *batch);
void catalog_free(Catalog *catalog);
