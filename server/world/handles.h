/* Ids that never name something new: an index, under a generation that rises with each reuse.
 * They stay below 2^53, for JavaScript, and 0 is never one. Zero is an empty table. */
#pragma once

#include "support/memory.h"

#include <stdint.h>

enum {
    HANDLE_INDEX_BITS = 20,
    HANDLES_MAX = (1 << HANDLE_INDEX_BITS) - 1
};

/* A free one has no object. Its id has its next generation over the next free index, so it matches
 * no id, and removing takes no memory. */
typedef struct Handle {
    uint64_t id;
    void *object;
} Handle;

typedef struct Handles {
    ARRAY(Handle) by_index;
    size_t first_free; /* 0 if none is. */
} Handles;

/* 0 when HANDLES_MAX are in use. */
uint64_t handles_add(Handles *handles, void *object);
void handles_remove(Handles *handles, uint64_t id);
void handles_free(Handles *handles);

static inline void *handles_find(const Handles *handles, uint64_t id) {
    size_t index = id & HANDLES_MAX;
    if (index >= handles->by_index.count || handles->by_index.items[index].id != id) return NULL;
    return handles->by_index.items[index].object;
}
