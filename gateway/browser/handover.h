/* Moves a browser's frames from its WebSocket to a WebTransport stream and back, so that each
 * arrives once and in order. It holds no socket. docs/protocol.md has the rules.
 *
 *     notice, on the WebSocket    c1 'a'                   the browser asks for an offer
 *                                 c1 'o' JSON              the offer
 *                                 c1 'm'                   my next frames are on the stream
 *                                 c1 'b' offset:32 bytes   I am back, and this is my stream's end
 *
 *     record, on the stream       kind:8 size:16 bytes
 *
 * What was written to a stream that breaks may or may not have been read. So each side keeps its
 * bytes until the other confirms them, and sends the rest again in `b` notices.
 */
#pragma once

#include "support/containers/queue.h"

enum {
    HANDOVER_RECORD_BYTES_MAX = UINT16_MAX
};

typedef enum RecordKind {
    RECORD_KIND_TEXT,
    RECORD_KIND_TEXT_PIECE, /* More of the same frame follows. Only the gateway sends these. */
    RECORD_KIND_PACKET,
    RECORD_KIND_CONFIRMATION /* count:32, of the stream's bytes that have been read. */
} RecordKind;

typedef struct StreamRecord {
    RecordKind kind;
    Bytes bytes;
} StreamRecord;

/* Zero is a browser that has only its WebSocket. */
typedef struct Handover {
    bool wants_offer;
    bool has_offer;      /* From the offer until either side moves back. */
    bool has_moved;      /* Our frames go on the stream. */
    bool peer_has_moved; /* All that it sent on the WebSocket has come, so the stream is next. */
    bool is_broken;      /* The browser has broken the rules. */
    Queue notices;       /* For the WebSocket, ahead of its other frames. */

    /* Offsets count a stream's bytes, modulo 2^32. */
    Buffer unconfirmed;
    uint32_t confirmed_offset;
    size_t untaken_bytes; /* At the end of `unconfirmed`. */
    Buffer unread;
    size_t read_bytes; /* At the front of `unread`. */
    uint32_t received_offset, reported_offset;
} Handover;

bool handover_is_notice(Bytes frame);
bool handover_is_move_back(Bytes notice); /* If so, the caller moves back too. */

/* After either, take every record that has become whole. A record lasts until the next call.
 * A confirmation is among them only if it was not due, so that a flood of those can be counted. */
void handover_on_notice(Handover *handover, Bytes notice);
void handover_on_stream(Handover *handover, Bytes bytes);
bool handover_next_record(Handover *handover, StreamRecord *record);

void handover_offer(Handover *handover, Bytes json);
void handover_move(Handover *handover);
void handover_move_back(Handover *handover); /* Also withdraws an offer. */

/* False while the browser has too much to confirm. */
bool handover_has_room(const Handover *handover);
void handover_write(Handover *handover, StreamRecord record);

/* What the stream has not been given yet. It lasts until the next call. */
Bytes handover_take_output(Handover *handover);

void handover_free(Handover *handover);
