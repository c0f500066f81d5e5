/* The client's copy of what is in view. Zero is an empty replica. */
#pragma once

#include "native-client/replica/trail.h"
#include "protocol/sync/records.h"
#include "support/memory.h"

enum {
    REPLICA_BUCKETS = 256
};

typedef struct Replicated {
    FreshetEntityState state; /* The poses are filled in when someone asks. */
    Motion motion;            /* The newest that the server confirmed. */
    Trail trail;
    uint32_t slot;
    size_t index;
    struct Replicated *next_in_bucket;
    FreshetValue fields[];
} Replicated;

typedef struct Replica {
    Point bounds;
    ARRAY(Replicated *) entities;
    ARRAY(Replicated *) by_slot;
    Replicated *by_id[REPLICA_BUCKETS];
} Replica;

typedef ARRAY(FreshetEvent) Events;

/* These add an event for each thing that really changed. */
void replica_apply(Replica *replica, const Schema *schema, const Record *record, Tick tick,
                   Events *events);
void replica_clear(Replica *replica, Events *events);

Replicated *replica_find(const Replica *replica, uint64_t id);
void replica_free(Replica *replica);
