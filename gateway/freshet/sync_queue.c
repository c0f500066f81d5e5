#include "gateway/freshet/sync_queue.h"

static bool front_must_go(const SyncQueue *queue, Micros now) {
    return queue->frames.count == SYNC_QUEUE_FRAMES_MAX ||
           (queue->frames.count && now - queue->arrivals[queue->front] > SYNC_WAIT_MAX);
}

size_t sync_queue_push(SyncQueue *queue, Bytes frame, Micros now) {
    size_t replaced = 0;
    for (; front_must_go(queue, now); replaced++) sync_queue_pop(queue);
    queue->arrivals[(queue->front + queue->frames.count) % SYNC_QUEUE_FRAMES_MAX] = now;
    queue_push(&queue->frames, frame);
    return replaced;
}

Bytes sync_queue_pop(SyncQueue *queue) {
    queue->front = (queue->front + 1) % SYNC_QUEUE_FRAMES_MAX;
    return queue_pop(&queue->frames);
}

void sync_queue_free(SyncQueue *queue) {
    queue_free(&queue->frames);
}
