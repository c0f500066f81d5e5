#include "support/containers/queue.h"

#include <assert.h>
#include <string.h>

typedef uint32_t ItemSize;

void queue_push(Queue *queue, Bytes item) {
    /* Moving only when half is dead keeps the cost of a push constant on average. */
    if (queue->front_offset >= queue_size_bytes(queue)) {
        buffer_drop_front(&queue->storage, queue->front_offset);
        queue->front_offset = 0;
    }
    ItemSize size = (ItemSize)item.size;
    buffer_append(&queue->storage, &size, sizeof size);
    buffer_append(&queue->storage, item.data, item.size);
    queue->count++;
}

bool queue_next(const Queue *queue, size_t *cursor, Bytes *item) {
    if (*cursor >= queue_size_bytes(queue)) return false;
    const uint8_t *at = queue->storage.data + queue->front_offset + *cursor;
    ItemSize size;
    memcpy(&size, at, sizeof size);
    *item = (Bytes){at + sizeof size, size};
    *cursor += sizeof size + size;
    return true;
}

Bytes queue_front(const Queue *queue) {
    assert(queue->count);
    Bytes item = {0};
    queue_next(queue, &(size_t){0}, &item);
    return item;
}

Bytes queue_pop(Queue *queue) {
    Bytes item = queue_front(queue);
    queue->front_offset += sizeof(ItemSize) + item.size;
    queue->count--;
    return item;
}

size_t queue_size_bytes(const Queue *queue) {
    return queue->storage.size - queue->front_offset;
}

void queue_free(Queue *queue) {
    buffer_free(&queue->storage);
    *queue = (Queue){0};
}
