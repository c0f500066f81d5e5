/* The bytes of a QUIC stream, from when they are written until they are acknowledged. ngtcp2 keeps
 * pointers to what it has sent, so they never move. Zero is an empty one. */
#pragma once

#include "support/buffer.h"

typedef struct SendStream {
    int64_t id;
    struct SendBlock *first, *sending, *last;
    size_t acknowledged_offset, sent_offset; /* In `first` and in `sending`. */
    size_t held_bytes;
} SendStream;

void send_stream_write(SendStream *stream, Bytes bytes);

/* The next of them that lie together. Empty when all are sent. */
Bytes send_stream_unsent(SendStream *stream);
void send_stream_on_sent(SendStream *stream, size_t size_bytes);
void send_stream_on_acknowledged(SendStream *stream, size_t size_bytes);

void send_stream_free(SendStream *stream);
