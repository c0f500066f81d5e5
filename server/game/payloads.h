/* Byte strings on their way to players. Equal ones are stored once, however many hold them. */
#pragma once

#include "server/world/entity.h"
#include "support/buffer.h"

typedef struct Payload {
    struct Payloads *store;
    size_t holders;
    const char *name; /* Only a blob's is not empty. */
    Bytes contents;
    Stamp tick; /* An event that waits for state waits for this tick's. */
} Payload;

/* Zero is an empty store. */
typedef struct Payloads {
    void *tree;      /* Players choose the contents, and no choice makes a search tree slow. */
    Payload *newest; /* An event for many finds itself here. */
    size_t count, memory_bytes;
} Payloads;

Payload *payload_hold(Payloads *store, const char *name, Bytes contents);
void payload_release(Payload *payload);

/* What one holder costs, if all pay alike. */
size_t payload_share_bytes(const Payload *payload);

/* First in, first out. Zero is an empty queue, and one that drains gives its memory back. */
typedef struct PayloadQueue {
    Payload **ring;
    size_t front, count, capacity;
} PayloadQueue;

/* These pass a hold along, and keep `*memory_bytes` in step with the size of the ring. */
void payload_queue_push(PayloadQueue *queue, Payload *payload, size_t *memory_bytes);
Payload *payload_queue_pop(PayloadQueue *queue, size_t *memory_bytes);
void payload_queue_free(PayloadQueue *queue, size_t *memory_bytes);

static inline Payload *payload_queue_at(const PayloadQueue *queue, size_t index) {
    return queue->ring[(queue->front + index) & (queue->capacity - 1)];
}
