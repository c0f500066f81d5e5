/* Who to tell when an entity changes. Telling is raising a flag, so that a view's work follows what
 * changed and not what it holds. Zero has no holders. */
#pragma once

#include "support/memory.h"

#include <stdint.h>

typedef struct Holder {
    uint64_t *flags; /* A bitset, or NULL in a vacancy. */
    uint32_t flag;   /* In a vacancy, the place of the next one. */
} Holder;

typedef struct Holders {
    ARRAY(Holder) places;
    uint32_t count, first_vacancy;
} Holders;

/* Returns the holder's place, which stays the same until it is removed. */
uint32_t holders_add(Holders *holders, Holder holder);
void holders_remove(Holders *holders, uint32_t place);
void holders_tell(const Holders *holders);
