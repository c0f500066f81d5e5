#include "gateway/quic/send_stream.h"

#include "support/memory.h"

#include <assert.h>
#include <string.h>

enum {
    BLOCK_BYTES_MIN = 256
};

typedef struct SendBlock {
    struct SendBlock *next;
    size_t size, capacity;
    uint8_t bytes[];
} SendBlock;

void send_stream_write(SendStream *stream, Bytes bytes) {
    if (!bytes.size) return;
    SendBlock *block = stream->last;
    if (!block || block->capacity - block->size < bytes.size) {
        size_t capacity = MAX(bytes.size, (size_t)BLOCK_BYTES_MIN);
        block = allocate(1, sizeof *block + capacity);
        block->capacity = capacity;
        if (stream->last)
            stream->last->next = block;
        else
            stream->first = stream->sending = block;
        stream->last = block;
    }
    memcpy(block->bytes + block->size, bytes.data, bytes.size);
    block->size += bytes.size;
    stream->held_bytes += bytes.size;
}

Bytes send_stream_unsent(SendStream *stream) {
    if (!stream->sending) return (Bytes){0};
    if (stream->sent_offset == stream->sending->size && stream->sending->next) {
        stream->sending = stream->sending->next;
        stream->sent_offset = 0;
    }
    return (Bytes){stream->sending->bytes + stream->sent_offset,
                   stream->sending->size - stream->sent_offset};
}

void send_stream_on_sent(SendStream *stream, size_t size_bytes) {
    stream->sent_offset += size_bytes;
}

static void drop_first(SendStream *stream) {
    SendBlock *block = stream->first;
    stream->first = block->next;
    if (stream->last == block) stream->last = NULL;
    if (stream->sending == block) {
        stream->sending = block->next;
        stream->sent_offset = 0;
    }
    free(block);
}

void send_stream_on_acknowledged(SendStream *stream, size_t size_bytes) {
    assert(size_bytes <= stream->held_bytes);
    stream->held_bytes -= size_bytes;
    stream->acknowledged_offset += size_bytes;
    while (stream->first && stream->acknowledged_offset >= stream->first->size) {
        stream->acknowledged_offset -= stream->first->size;
        drop_first(stream);
    }
}

void send_stream_free(SendStream *stream) {
    while (stream->first) drop_first(stream);
}
