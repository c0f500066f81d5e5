/* Sync frames that wait for the socket. A burst survives, but once the browser falls behind, newer
 * frames replace older ones, and the server treats those as lost. Zero is an empty queue. */
#pragma once

#include "support/clock.h"
#include "support/containers/queue.h"

#define SYNC_WAIT_MAX MILLIS(100)

enum {
    SYNC_QUEUE_FRAMES_MAX = 32 /* A full view of 2,048 entities changing in one tick. */
};

typedef struct SyncQueue {
    Queue frames;
    Micros arrivals[SYNC_QUEUE_FRAMES_MAX]; /* A ring, from `front` on. */
    size_t front;
} SyncQueue;

/* Returns how many frames this one replaced. */
size_t sync_queue_push(SyncQueue *queue, Bytes frame, Micros now);
Bytes sync_queue_pop(SyncQueue *queue);
void sync_queue_free(SyncQueue *queue);
