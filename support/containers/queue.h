/* A first-in, first-out queue of byte strings. Zero is an empty queue; its owner sets the bound. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

typedef struct Queue {
    Buffer storage;
    size_t front_offset;
    size_t count;
} Queue;

void queue_push(Queue *queue, Bytes item);

/* Items last until the next push. */
Bytes queue_front(const Queue *queue);
Bytes queue_pop(Queue *queue);

/* Visits the items from the front, with `*cursor` starting at 0. */
bool queue_next(const Queue *queue, size_t *cursor, Bytes *item);

size_t queue_size_bytes(const Queue *queue);
void queue_free(Queue *queue);
