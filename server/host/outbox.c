#include "server/host/outbox.h"

#include "protocol/bounds.h"
#include "protocol/message.h"

#include <string.h>

enum {
    OUTBOX_BYTES_MAX = 768 * 1024,
    BLOBS_MAX = 64,
    BLOB_SHARE_DIVISOR = 4,
    PIECE_BYTES_MIN = 256, /* Smaller ones are mostly header. */
    PIECE_BYTES_MAX = 8 * 1024,
    /* Only a later event confirms these. A client has far fewer commands under way. */
    UNCOUNTED_KEPT_MAX = 2 * COMMAND_BURST_MAX,
};

/* Stands in the queue for a world's message, whose epoch only a connection can give. */
typedef struct WorldMark {
    uint32_t zero; /* No message starts with it. */
    Point bounds;
} WorldMark;

static MessageType type_of(Bytes item) {
    return item.data[0] ? message_peek(item) : MESSAGE_WORLD;
}

static bool is_counted(Bytes item) {
    return type_of(item) == MESSAGE_EVENT || type_of(item) == MESSAGE_BLOB;
}

static bool has_room(Outbox *outbox, size_t size_bytes) {
    size_t used_bytes = queue_size_bytes(&outbox->unconfirmed) + queue_size_bytes(&outbox->waiting);
    if (used_bytes + size_bytes > OUTBOX_BYTES_MAX) outbox->overflowed = true;
    return !outbox->overflowed;
}

void outbox_add(Outbox *outbox, Bytes message) {
    if (!has_room(outbox, message.size)) return;
    queue_push(&outbox->unconfirmed, message);
    outbox->worlds += type_of(message) == MESSAGE_WORLD;
}

void outbox_add_rejection(Outbox *outbox, uint32_t command, const char *text, Buffer *scratch) {
    outbox->rejections++;
    outbox_add(outbox, MESSAGE(scratch, MESSAGE_ERROR, freshet_int(command), freshet_string(text),
                               freshet_int(outbox->rejections)));
}

void outbox_add_world(Outbox *outbox, Point bounds) {
    outbox_release_waiting(outbox, UINT64_MAX); /* No more state of the old world will follow. */
    outbox_add(outbox, (Bytes){(const uint8_t *)&(WorldMark){.bounds = bounds}, sizeof(WorldMark)});
}

void outbox_add_waiting(Outbox *outbox, Bytes message, Stamp tick) {
    if (!has_room(outbox, message.size)) return;
    queue_push(&outbox->waiting, (Bytes){(const uint8_t *)&tick, sizeof tick});
    queue_push(&outbox->waiting, message);
}

void outbox_release_waiting(Outbox *outbox, Stamp held_through) {
    while (outbox->waiting.count) {
        Stamp tick;
        memcpy(&tick, queue_front(&outbox->waiting).data, sizeof tick);
        if (tick > held_through) return;
        queue_pop(&outbox->waiting);
        outbox_add(outbox, queue_pop(&outbox->waiting));
    }
}

void outbox_add_blob(Outbox *outbox, Blob *blob) {
    if (outbox->blobs.count < BLOBS_MAX) {
        ARRAY_PUSH(outbox->blobs, blob);
        return;
    }
    outbox->overflowed = true;
    blob_release(blob);
}

static void finish_blob(Outbox *outbox) {
    Blobs *blobs = &outbox->blobs;
    blob_release(blobs->items[0]);
    memmove(blobs->items, blobs->items + 1, --blobs->count * sizeof(Blob *));
    outbox->blob_offset = 0;
}

void outbox_advance_blob(Outbox *outbox, size_t spare_bytes, size_t budget_bytes, Buffer *scratch) {
    size_t allowed_bytes =
        outbox->blob_credit_bytes + MAX(spare_bytes, budget_bytes / BLOB_SHARE_DIVISOR);
    while (outbox->blobs.count && allowed_bytes >= PIECE_BYTES_MIN &&
           queue_size_bytes(&outbox->unconfirmed) < OUTBOX_BYTES_MAX / 2) {
        const Blob *blob = outbox->blobs.items[0];
        size_t offset = outbox->blob_offset;
        size_t size_bytes = MIN(MIN(allowed_bytes, PIECE_BYTES_MAX), blob->contents.size - offset);
        outbox_add(outbox,
                   MESSAGE(scratch, MESSAGE_BLOB, freshet_string(blob->name),
                           freshet_int((int64_t)blob->contents.size), freshet_int((int64_t)offset),
                           freshet_bytes(blob->contents.data + offset, size_bytes)));
        allowed_bytes -= size_bytes;
        outbox->blob_offset += size_bytes;
        if (outbox->blob_offset == blob->contents.size) finish_blob(outbox);
    }
    outbox->blob_credit_bytes = MIN(allowed_bytes, PIECE_BYTES_MIN);
}

static void drop_front(Outbox *outbox) {
    size_t size_before = queue_size_bytes(&outbox->unconfirmed);
    Bytes item = queue_pop(&outbox->unconfirmed);
    outbox->confirmed += is_counted(item);
    outbox->rejections_dropped += type_of(item) == MESSAGE_ERROR;
    outbox->worlds -= type_of(item) == MESSAGE_WORLD;
    if (!outbox->sent_count) return;
    outbox->worlds_sent -= type_of(item) == MESSAGE_WORLD;
    outbox->sent_cursor -= size_before - queue_size_bytes(&outbox->unconfirmed);
    outbox->sent_count--;
    outbox->rejections_in_flight -= type_of(item) == MESSAGE_ERROR;
}

bool outbox_has_unsent(const Outbox *outbox) {
    return outbox->sent_count < outbox->unconfirmed.count;
}

bool outbox_has_unsent_world(const Outbox *outbox) {
    return outbox->worlds_sent < outbox->worlds;
}

bool outbox_next_unsent(Outbox *outbox, OutboxItem *item) {
    Bytes bytes;
    while (outbox->sent_count > UNCOUNTED_KEPT_MAX &&
           !is_counted(queue_front(&outbox->unconfirmed)))
        drop_front(outbox);
    if (!queue_next(&outbox->unconfirmed, &outbox->sent_cursor, &bytes)) return false;
    outbox->sent_count++;
    outbox->rejections_in_flight += type_of(bytes) == MESSAGE_ERROR;
    outbox->worlds_sent += type_of(bytes) == MESSAGE_WORLD;
    WorldMark mark = {0};
    if (type_of(bytes) == MESSAGE_WORLD) memcpy(&mark, bytes.data, sizeof mark);
    *item = (OutboxItem){type_of(bytes) == MESSAGE_WORLD ? (Bytes){0} : bytes, mark.bounds};
    return true;
}

void outbox_confirm(Outbox *outbox, uint32_t events_received) {
    while (outbox->sent_count && (int32_t)(events_received - outbox->confirmed) > 0)
        drop_front(outbox);
}

uint32_t outbox_rejections_sent(const Outbox *outbox) {
    return outbox->rejections_dropped + outbox->rejections_in_flight;
}

static bool starts_with_two_worlds(const Outbox *outbox) {
    size_t cursor = 0, worlds = 0;
    for (Bytes item; worlds < 2 && queue_next(&outbox->unconfirmed, &cursor, &item) &&
                     type_of(item) == MESSAGE_WORLD;)
        worlds++;
    return worlds == 2;
}

bool outbox_rewind(Outbox *outbox, uint32_t events_received, uint32_t rejections_received) {
    while (outbox->unconfirmed.count &&
           ((int32_t)(events_received - outbox->confirmed) > 0 ||
            (int32_t)(rejections_received - outbox->rejections_dropped) > 0))
        drop_front(outbox);
    while (starts_with_two_worlds(outbox)) drop_front(outbox);
    outbox->sent_count = outbox->sent_cursor = outbox->worlds_sent = outbox->rejections_in_flight =
        0;
    return events_received == outbox->confirmed &&
           rejections_received == outbox->rejections_dropped;
}

bool outbox_holds_world(const Outbox *outbox) {
    return outbox->worlds > 0;
}

void outbox_restart(Outbox *outbox) {
    queue_free(&outbox->unconfirmed);
    *outbox = (Outbox){.restarts = outbox->restarts + 1,
                       .waiting = outbox->waiting,
                       .blobs = outbox->blobs,
                       .overflowed = outbox->overflowed};
}

void outbox_free(Outbox *outbox) {
    while (outbox->blobs.count) finish_blob(outbox);
    free(outbox->blobs.items);
    queue_free(&outbox->unconfirmed);
    queue_free(&outbox->waiting);
}
