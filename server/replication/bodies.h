/* The bodies of one tick's records. Viewers who lack the same of an entity get the same bits, so
 * each body is encoded once and then copied. Zero is ready to use.
 *
 * It also tallies the bits sent by kind and field. Sending a body only counts it, and what it is
 * made of is multiplied in once, when it is dropped. */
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

/* Bits of one kind's records. */
typedef struct KindTraffic {
    uint64_t header_bits, motion_bits, field_bits[FIELDS_MAX];
} KindTraffic;

typedef struct KeptBody {
    RecordBody body; /* First, so that a body is also its keeping. */
    uint64_t key;
    struct KeptBody *next;
    uint32_t sendings, slot_bits, point_bits; /* Sums over the packets that took it. */
    uint16_t kind, motion_bits;
    uint16_t field_bits[]; /* Of a change or an enter. The body's bits follow. */
} KeptBody;

typedef struct Bodies {
    const Schema *schema;
    const Universe *universe;
    Stamp tick;
    ARRAY(KeptBody *) all; /* In the order of their memory, which is the quickest to read. */
    Arena kept, scratch;
    KeptBody *buckets[1 << BODY_BUCKET_BITS];
    KindTraffic *traffic; /* By kind. */
} Bodies;

/* Call it for each packet. A body lasts until the next call. */
void bodies_begin_packet(Bodies *bodies, const Schema *schema, const Universe *universe);
const RecordBody *bodies_get(Bodies *bodies, EntityIndex entity, Baseline baseline);
void bodies_free(Bodies *bodies);

/* For a body from bodies_get, once it is in a packet. */
static inline void bodies_count_sent(const RecordBody *body, const Frame *frame) {
    KeptBody *kept = (KeptBody *)body;
    kept->sendings++;
    kept->slot_bits += frame->slot_bits;
    kept->point_bits += 2 * frame->cell_bits + frame->height_bits;
}

/* All that has been sent, by kind, or NULL if nothing has. */
const KindTraffic *bodies_traffic(Bodies *bodies);
