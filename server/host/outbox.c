#include "server/host/outbox.h"

#include "protocol/message.h"

#include <string.h>

enum {
    OUTBOX_BYTES_MAX = 768 * 1024,
    BLOBS_MAX = 64,
    BLOB_SHARE_DIVISOR = 4,
    PIECE_BYTES_MIN = 256, /* Smaller ones are mostly header. */
    PIECE_BYTES_MAX = 8 * 1024,
};

static bool has_room(Outbox *outbox, size_t size_bytes) {
    size_t used_bytes = queue_size_bytes(&outbox->unconfirmed) + queue_size_bytes(&outbox->waiting);
    if (used_bytes + size_bytes > OUTBOX_BYTES_MAX) outbox->overflowed = true;
    return !outbox->overflowed;
}

void outbox_add(Outbox *outbox, Bytes message) {
    if (has_room(outbox, message.size)) queue_push(&outbox->unconfirmed, message);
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

bool outbox_next_unsent(Outbox *outbox, Bytes *message) {
    if (!queue_next(&outbox->unconfirmed, &outbox->sent_cursor, message)) return false;
    outbox->sent_count++;
    return true;
}

void outbox_confirm(Outbox *outbox, uint32_t events_received) {
    for (; outbox->sent_count && (int32_t)(events_received - outbox->confirmed) > 0;
         outbox->confirmed++) {
        size_t size_before = queue_size_bytes(&outbox->unconfirmed);
        queue_pop(&outbox->unconfirmed);
        outbox->sent_cursor -= size_before - queue_size_bytes(&outbox->unconfirmed);
        outbox->sent_count--;
    }
}

bool outbox_rewind(Outbox *outbox, uint32_t events_received) {
    if (events_received - outbox->confirmed > outbox->unconfirmed.count) return false;
    for (; outbox->confirmed != events_received; outbox->confirmed++)
        queue_pop(&outbox->unconfirmed);
    outbox->sent_count = outbox->sent_cursor = 0;
    return true;
}

void outbox_restart(Outbox *outbox) {
    queue_free(&outbox->unconfirmed);
    outbox->confirmed = 0;
    outbox->sent_count = outbox->sent_cursor = outbox->blob_offset = 0;
}

void outbox_free(Outbox *outbox) {
    while (outbox->blobs.count) finish_blob(outbox);
    free(outbox->blobs.items);
    queue_free(&outbox->unconfirmed);
    queue_free(&outbox->waiting);
}
