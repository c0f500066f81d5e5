/* A packet inside a link. It is copied once, and then moves from line to line. */
#pragma once

#include "support/buffer.h"
#include "support/clock.h"

#include <stdbool.h>

typedef struct Parcel {
    struct Parcel *next;
    Micros due;         /* Once it is past the bottleneck. */
    int64_t wire_bytes; /* What it costs a queue and a rate. */
    uint32_t failures;  /* Of a stream's write: while not 0, `due` is its next retransmission. */
    bool bulk;          /* Competing traffic, which has no payload. */
    bool lost;          /* Of competing traffic. */
    size_t payload_bytes;
    uint8_t payload[];
} Parcel;

/* First in, first out. Zero is an empty line. */
typedef struct Line {
    Parcel *front, *back;
    int64_t wire_bytes;
} Line;

/* Release it with free(). */
Parcel *parcel_create(Bytes payload, int64_t wire_bytes);

static inline Bytes parcel_payload(const Parcel *parcel) {
    return (Bytes){parcel->payload, parcel->payload_bytes};
}

void line_push(Line *line, Parcel *parcel);
Parcel *line_pop(Line *line);
void line_free(Line *line);

/* Only the front can leave, so a parcel that is due early waits for those before it. */
static inline Micros line_due(const Line *line) {
    return line->front ? line->front->due : NEVER;
}
