/* Browsers that were sent the same schema share one copy, which then stays in the cache. */
#pragma once

#include "protocol/schema.h"

typedef struct SharedSchema {
    Schema *schema;
    Buffer message;
    size_t holders;
} SharedSchema;

/* `*newest` is the last one made, or NULL, and counts as a holder. `message` was decoded from
 * `bytes`. NULL after a failure. */
SharedSchema *shared_schema_take(SharedSchema **newest, Bytes bytes, Message *message,
                                 Failure *failure);
void shared_schema_release(SharedSchema *shared);
