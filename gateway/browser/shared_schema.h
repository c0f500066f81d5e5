/* Browsers that were sent the same schema share one copy, which then stays in the cache. */
#pragma once

#include "protocol/schema.h"

typedef struct SharedSchema {
    Schema *schema;
    Buffer message;
    Buffer json; /* The message as a frame. The first holder that needs it writes it. */
    size_t holders;
} SharedSchema;

/* `*newest` is the last one made, or NULL, and counts as a holder. `bytes` is a schema message.
 * NULL after a failure. */
SharedSchema *shared_schema_take(SharedSchema **newest, Bytes bytes, Decoder *decoder,
                                 Failure *failure);
SharedSchema *shared_schema_hold(SharedSchema *shared);
void shared_schema_release(SharedSchema *shared);
