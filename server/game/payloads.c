#include "server/game/payloads.h"

#include "support/memory.h"

#include <search.h>
#include <string.h>

enum {
    BOOKKEEPING_BYTES = 48, /* The tree's node, and the allocator's headers. */
    RING_CAPACITY_MIN = 16
};

static int compare(const void *left, const void *right) {
    const Payload *a = left, *b = right;
    if (a == b) return 0;
    if (a->contents.size != b->contents.size) return a->contents.size < b->contents.size ? -1 : 1;
    int order = strcmp(a->name, b->name);
    if (order || !a->contents.size) return order;
    return memcmp(a->contents.data, b->contents.data, a->contents.size);
}

static size_t memory_bytes_of(const Payload *payload) {
    return sizeof *payload + payload->contents.size + strlen(payload->name) + BOOKKEEPING_BYTES;
}

static Payload *create(Payloads *store, const char *name, Bytes contents) {
    size_t name_bytes = strlen(name) + 1;
    Payload *payload = allocate(1, sizeof *payload + name_bytes + contents.size);
    char *own_name = memcpy(payload + 1, name, name_bytes);
    uint8_t *own_contents = (uint8_t *)own_name + name_bytes;
    if (contents.size) memcpy(own_contents, contents.data, contents.size);
    *payload =
        (Payload){.store = store, .name = own_name, .contents = {own_contents, contents.size}};
    if (!tsearch(payload, &store->tree, compare)) abort(); /* Only memory can be lacking. */
    store->count++;
    store->memory_bytes += memory_bytes_of(payload);
    return payload;
}

Payload *payload_hold(Payloads *store, const char *name, Bytes contents) {
    const Payload wanted = {.name = name, .contents = contents};
    if (!store->newest || compare(store->newest, &wanted) != 0) {
        Payload **found = tfind(&wanted, &store->tree, compare);
        store->newest = found ? *found : create(store, name, contents);
    }
    store->newest->holders++;
    return store->newest;
}

void payload_release(Payload *payload) {
    if (--payload->holders) return;
    Payloads *store = payload->store;
    tdelete(payload, &store->tree, compare);
    if (store->newest == payload) store->newest = NULL;
    store->count--;
    store->memory_bytes -= memory_bytes_of(payload);
    free(payload);
}

size_t payload_share_bytes(const Payload *payload) {
    return sizeof(Payload *) + memory_bytes_of(payload) / payload->holders;
}

static void resize(PayloadQueue *queue, size_t capacity, size_t *memory_bytes) {
    Payload **ring = allocate(capacity, sizeof(Payload *));
    for (size_t i = 0; i < queue->count; i++) ring[i] = payload_queue_at(queue, i);
    free(queue->ring);
    *memory_bytes += capacity * sizeof(Payload *);
    *memory_bytes -= queue->capacity * sizeof(Payload *);
    *queue = (PayloadQueue){.ring = ring, .count = queue->count, .capacity = capacity};
}

void payload_queue_push(PayloadQueue *queue, Payload *payload, size_t *memory_bytes) {
    if (queue->count == queue->capacity)
        resize(queue, MAX(2 * queue->capacity, RING_CAPACITY_MIN), memory_bytes);
    queue->ring[(queue->front + queue->count++) & (queue->capacity - 1)] = payload;
}

Payload *payload_queue_pop(PayloadQueue *queue, size_t *memory_bytes) {
    Payload *payload = payload_queue_at(queue, 0);
    queue->front++;
    queue->count--;
    if (queue->capacity > RING_CAPACITY_MIN && queue->count <= queue->capacity / 4)
        resize(queue, queue->capacity / 2, memory_bytes);
    return payload;
}

void payload_queue_free(PayloadQueue *queue, size_t *memory_bytes) {
    for (size_t i = 0; i < queue->count; i++) payload_release(payload_queue_at(queue, i));
    *memory_bytes -= queue->capacity * sizeof(Payload *);
    free(queue->ring);
    *queue = (PayloadQueue){0};
}
