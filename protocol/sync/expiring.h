/* The events of a sync packet: those that expire, oldest first. docs/protocol.md has every bit.
 *
 *   event   ticks | index among the schema's events | value
 *
 * The first `ticks` is that event's age at the packet's tick, and each later one counts on from
 * the event before. What follows it is the same for every receiver, so it is packed once.
 */
#pragma once

#include "protocol/bounds.h"
#include "protocol/schema.h"
#include "protocol/ticks.h"
#include "protocol/values/bits.h"

/* An event's index and value, as bits. */
typedef struct PackedEvent {
    const uint8_t *data;
    size_t size_bits;
} PackedEvent;

PackedEvent expiring_pack(const Schema *schema, const FreshetField *event, FreshetValue conformed,
                          uint8_t storage[static RECORD_BYTES_MAX]);

typedef struct ExpiringWriter {
    BitWriter bits;
    Tick tick; /* The packet's at first, and then that of the last event. */
} ExpiringWriter;

/* Writes nothing and returns false if the writer has no room for it. */
bool expiring_write(ExpiringWriter *writer, PackedEvent event, Tick tick);

typedef struct ExpiringEvent {
    const FreshetField *field;
    Tick tick;
    FreshetValue value;
} ExpiringEvent;

typedef struct ExpiringEvents {
    const ExpiringEvent *items;
    size_t count;
} ExpiringEvents;

/* Reads all of them or none. */
bool expiring_read(const Schema *schema, Tick packet_tick, Bytes bytes, Arena *arena,
                   ExpiringEvents *events);
