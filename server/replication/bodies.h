/* The bodies of one tick's records. Viewers who lack the same of an entity get the same bits, so
 * each body is encoded once and then copied. Zero is ready to use. */
#pragma once

#include "protocol/sync/records.h"
#include "server/world/world.h"

enum {
    BODY_BUCKET_BITS = 11
};

/* All that a body may know of its viewer. */
typedef struct Baseline {
    Stamp held; /* The viewer has everything up to this. 0 if it is entering. */
    bool entering, owned;
} Baseline;

typedef struct Bodies {
    const Schema *schema;
    const Universe *universe;
    Stamp tick;
    size_t count;
    Arena kept, scratch;
    struct KeptBody *buckets[1 << BODY_BUCKET_BITS];
} Bodies;

/* Call it for each packet. A body lasts until the next call. */
void bodies_begin_packet(Bodies *bodies, const Schema *schema, const Universe *universe);
const RecordBody *bodies_get(Bodies *bodies, EntityIndex entity, Baseline baseline);
void bodies_free(Bodies *bodies);
