/* The packed part of a sync packet. docs/protocol.md has every bit.
 *
 *   frame    slot width | cell width | first cell x, y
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

/* All of a record that depends on neither the packet nor the slot. */
typedef struct RecordBody {
    const uint8_t *bits;
    uint64_t head; /* The first BITS_AT_ONCE_MAX of them again. Most bodies have no more. */
    Point cells[RECORD_POINTS_MAX]; /* A lone one is there twice. */
    uint16_t size_bits;
    uint8_t cell_count;
    RecordType type;
} RecordBody;

/* Ignores the record's `slot` and `owned`. The body lasts as long as `storage`. */
RecordBody record_body(const Schema *schema, Tick tick, const Record *record,
                       uint8_t storage[static RECORD_BYTES_MAX]);

/* What a frame has to cover. Zero covers nothing. */
typedef struct Extent {
    Point low, high; /* Cells. */
    uint32_t highest_slot;
    bool has_points;
} Extent;

/* `motion` may be NULL. */
void extent_include(Extent *extent, uint32_t slot, const Motion *motion);

/* Whether a motion has one point or two could not be predicted, so there is no branch on that. */
static inline void extent_include_cells(Extent *extent, Point a, Point b) {
    if (!extent->has_points) extent->low = extent->high = a;
    extent->has_points = true;
    extent->low = (Point){MIN(extent->low.x, MIN(a.x, b.x)), MIN(extent->low.y, MIN(a.y, b.y))};
    extent->high = (Point){MAX(extent->high.x, MAX(a.x, b.x)), MAX(extent->high.y, MAX(a.y, b.y))};
}

static inline void extent_include_body(Extent *extent, uint32_t slot, const RecordBody *body) {
    extent->highest_slot = MAX(extent->highest_slot, slot);
    if (body->cell_count) extent_include_cells(extent, body->cells[0], body->cells[1]);
}

/* What writer and reader must agree on within one packet. */
typedef struct Frame {
    const Schema *schema;
    Tick tick;
    Point first_cell;
    unsigned slot_bits, cell_bits;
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

/* Whether `motion` has the short form, given the speed that the short form implies. */
bool motion_is_plain_walk(const Motion *motion, uint32_t speed);
