/* Reads one journal's entries, from the oldest, and joins their parts into writes. */
#pragma once

#include "protocol/values/pack.h"
#include "server/store/batch.h"
#include "server/store/nats/stream.h"

typedef void ChangeVisitor(void *context, uint64_t revision, Space space, const char *key,
                           Bytes value);

/* Set the callbacks and their context, and leave the rest zero. */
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
