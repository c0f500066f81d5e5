/* The packed part of a sync packet. docs/protocol.md has every bit.
 *
 *   frame    slot width | cell width | first cell x, y | [cell width and first cell of z]
 *
 *            the viewer's            the body, which viewers share           the viewer's
 *   move     1    | slot           | motion                                | cells
 *   change   01   | slot           | kind | has motion | [motion] | fields | [cells]
 *   enter    001  | slot | owned   | id | kind | motion | fields           | cells
 *   leave    0001 | slot
 *
 * A body has only the low bits of each point, which place it within a cell of the world. The cell
 * is relative to the frame, so its cost follows the area that a packet covers and not the size of
 * the world. A record can be read with nothing but the schema.
 */
#pragma once

#include "protocol/bounds.h"
#include "protocol/motion.h"
#include "protocol/schema.h"
#include "protocol/values/bits.h"

typedef enum RecordType {
    RECORD_MOVE,
    RECORD_CHANGE,
    RECORD_ENTER,
    RECORD_LEAVE
} RecordType;

typedef struct Record {
    RecordType type;
    uint32_t slot;
    uint64_t id;        /* Of an enter. */
    uint32_t kind;      /* A move's is not sent, and reads as 0. */
    uint16_t size_bits; /* Set by the reader. The first record's includes the frame. */
    bool owned;         /* Of an enter. */
    bool has_motion;
    Motion motion;
    const FreshetValue *fields; /* Of a change or an enter; see fields.h. */
} Record;

enum {
    RECORD_POINTS_MAX = 2 /* A walk's start and destination. */
};

/* A square or a cube of the world, 256 steps a side. Four lanes let a compiler compare them at
 * once. */
typedef struct WorldCell {
    int16_t x, y, z, unused;
} WorldCell;

/* All of a record that depends on neither the packet nor the slot. */
typedef struct RecordBody {
    const uint8_t *bits;
    uint64_t head; /* The first BITS_AT_ONCE_MAX of them again. Most bodies have no more. */
    WorldCell cells[RECORD_POINTS_MAX]; /* A lone one is there twice. */
    uint16_t size_bits;
    uint8_t cell_count;
    RecordType type;
} RecordBody;

/* What a body's bits are for. Only a change or an enter sets `field_bits`. */
typedef struct BodySizes {
    uint16_t motion_bits, field_bits[FIELDS_MAX];
} BodySizes;

/* Ignores the record's `slot` and `owned`. The body lasts as long as `storage`. */
RecordBody record_body(const Schema *schema, Tick tick, const Record *record,
                       uint8_t storage[static RECORD_BYTES_MAX], BodySizes *sizes);

/* What a frame has to cover. Zero covers nothing. */
typedef struct Extent {
    WorldCell low, high;
    uint32_t highest_slot;
    bool has_points;
} Extent;

/* `motion` may be NULL. */
void extent_include(Extent *extent, uint32_t slot, const Motion *motion);

static inline WorldCell cells_lowest(WorldCell a, WorldCell b) {
    return (WorldCell){MIN(a.x, b.x), MIN(a.y, b.y), MIN(a.z, b.z), MIN(a.unused, b.unused)};
}

static inline WorldCell cells_highest(WorldCell a, WorldCell b) {
    return (WorldCell){MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z), MAX(a.unused, b.unused)};
}

/* Whether a motion has one point or two could not be predicted, so there is no branch on that. */
static inline void extent_include_cells(Extent *extent, WorldCell a, WorldCell b) {
    if (!extent->has_points) extent->low = extent->high = a;
    extent->has_points = true;
    extent->low = cells_lowest(extent->low, cells_lowest(a, b));
    extent->high = cells_highest(extent->high, cells_highest(a, b));
}

static inline void extent_include_body(Extent *extent, uint32_t slot, const RecordBody *body) {
    extent->highest_slot = MAX(extent->highest_slot, slot);
    if (body->cell_count) extent_include_cells(extent, body->cells[0], body->cells[1]);
}

/* What writer and reader must agree on within one packet. */
typedef struct Frame {
    const Schema *schema;
    Tick tick;
    WorldCell first_cell;
    unsigned slot_bits, cell_bits, height_bits;
} Frame;

typedef struct RecordWriter {
    Frame frame;
    BitWriter bits;
    size_t count;
} RecordWriter;

RecordWriter records_start(const Schema *schema, Tick tick, const Extent *extent, uint8_t *storage,
                           size_t capacity_bytes);

/* A body with the viewer's part. It is written only if all records then fit in `limit_bytes`. */
typedef struct SlotRecord {
    const RecordBody *body;
    uint16_t slot, limit_bytes;
    bool owned;
} SlotRecord;

/* Stops at the first that does not fit, and returns how many it wrote. */
size_t records_write_bodies(RecordWriter *writer, const SlotRecord *records, size_t count);

/* The same, for one record whose body is not kept. */
bool record_write(RecordWriter *writer, const Record *record, size_t limit_bytes);
Bytes records_finish(RecordWriter *writer);

/* Reads all of them or none, so that a damaged packet changes nothing. */
bool records_read(const Schema *schema, Tick tick, Bytes bytes, Arena *arena,
                  const Record **records, size_t *count);

/* Whether it has the short form: a walk to whole units at the first kind's speed. */
bool motion_is_plain_walk(const Motion *motion, const Schema *schema);
