#include "gateway/browser/handover.h"

#include <assert.h>

enum {
    NOTICE_MARK = 0xC1, /* No msgpack starts with it. */
    NOTICE_ASK = 'a',
    NOTICE_OFFER = 'o',
    NOTICE_MOVE = 'm',
    NOTICE_BACK = 'b',
    NOTICE_HEADER_BYTES = 2,
    OFFSET_BYTES = 4,
    RECORD_HEADER_BYTES = 3,
    BACK_BYTES_MAX = 8 * 1024,
    CONFIRM_EVERY_BYTES = 2 * 1024, /* As much may cross a slow link twice after a move back. */
    UNCONFIRMED_BYTES_MAX = 256 * 1024,
};

static uint32_t read_offset(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void write_offset(uint8_t *at, uint32_t offset) {
    for (int i = OFFSET_BYTES; i-- > 0; offset >>= 8) at[i] = (uint8_t)offset;
}

static Bytes after(Bytes bytes, size_t skipped_bytes) {
    return (Bytes){bytes.data + skipped_bytes, bytes.size - skipped_bytes};
}

static void push_notice(Handover *handover, uint8_t type, Bytes head, Bytes rest) {
    Buffer notice = {0};
    buffer_append(&notice, (uint8_t[]){NOTICE_MARK, type}, NOTICE_HEADER_BYTES);
    buffer_append(&notice, head.data, head.size);
    buffer_append(&notice, rest.data, rest.size);
    queue_push(&handover->notices, buffer_bytes(&notice));
    buffer_free(&notice);
}

bool handover_is_notice(Bytes frame) {
    return frame.size >= NOTICE_HEADER_BYTES && frame.data[0] == NOTICE_MARK;
}

bool handover_is_move_back(Bytes notice) {
    return notice.data[1] == NOTICE_BACK;
}

static void on_ask(Handover *handover) {
    /* It says that it is back before it asks again, and until then its old stream may have more. */
    handover->is_broken |= handover->has_offer;
    handover->wants_offer = true;
}

static void on_back(Handover *handover, Bytes body) {
    handover->is_broken |= body.size < OFFSET_BYTES;
    if (handover->is_broken) return;
    uint32_t known_bytes = handover->received_offset - read_offset(body.data);
    Bytes bytes = after(body, OFFSET_BYTES);
    handover->is_broken |= known_bytes > INT32_MAX;
    handover->peer_has_moved = true;
    if (known_bytes < bytes.size) handover_on_stream(handover, after(bytes, known_bytes));
}

void handover_on_notice(Handover *handover, Bytes notice) {
    switch (notice.data[1]) {
    case NOTICE_ASK: on_ask(handover); break;
    case NOTICE_MOVE: handover->peer_has_moved = true; break;
    case NOTICE_BACK: on_back(handover, after(notice, NOTICE_HEADER_BYTES)); break;
    default: handover->is_broken = true;
    }
}

void handover_on_stream(Handover *handover, Bytes bytes) {
    buffer_drop_front(&handover->unread, handover->read_bytes);
    handover->read_bytes = 0;
    buffer_append(&handover->unread, bytes.data, bytes.size);
    handover->received_offset += (uint32_t)bytes.size;
}

/* False for one that was not due. Acting on those would move the whole window for each byte. */
static bool on_confirmation(Handover *handover, Bytes body) {
    handover->is_broken |= body.size != OFFSET_BYTES;
    if (handover->is_broken || !handover->has_moved) return true;
    uint32_t confirmed_bytes = read_offset(body.data) - handover->confirmed_offset;
    handover->is_broken |= confirmed_bytes > handover->unconfirmed.size - handover->untaken_bytes;
    if (handover->is_broken) return true;
    if (confirmed_bytes < CONFIRM_EVERY_BYTES) return false;
    buffer_drop_front(&handover->unconfirmed, confirmed_bytes);
    handover->confirmed_offset += confirmed_bytes;
    return true;
}

bool handover_next_record(Handover *handover, StreamRecord *record) {
    while (handover->peer_has_moved && !handover->is_broken) {
        size_t left_bytes = handover->unread.size - handover->read_bytes;
        if (left_bytes < RECORD_HEADER_BYTES) return false;
        const uint8_t *at = handover->unread.data + handover->read_bytes;
        *record = (StreamRecord){at[0], {at + RECORD_HEADER_BYTES, (size_t)at[1] << 8 | at[2]}};
        if (left_bytes < RECORD_HEADER_BYTES + record->bytes.size) return false;
        handover->read_bytes += RECORD_HEADER_BYTES + record->bytes.size;
        if (record->kind == RECORD_KIND_TEXT || record->kind == RECORD_KIND_PACKET) return true;
        if (record->kind != RECORD_KIND_CONFIRMATION)
            handover->is_broken = true;
        else if (!on_confirmation(handover, record->bytes))
            return true;
    }
    return false;
}

void handover_offer(Handover *handover, Bytes json) {
    assert(!handover->has_offer);
    buffer_free(&handover->unread);
    *handover = (Handover){.has_offer = true, .notices = handover->notices};
    push_notice(handover, NOTICE_OFFER, json, (Bytes){0});
}

void handover_move(Handover *handover) {
    assert(handover->has_offer && !handover->has_moved);
    handover->has_moved = true;
    push_notice(handover, NOTICE_MOVE, (Bytes){0}, (Bytes){0});
}

void handover_move_back(Handover *handover) {
    if (!handover->has_offer) return;
    Bytes rest = buffer_bytes(&handover->unconfirmed);
    for (;;) {
        Bytes piece = {rest.data, MIN(rest.size, (size_t)BACK_BYTES_MAX)};
        uint8_t offset[OFFSET_BYTES];
        write_offset(offset, handover->confirmed_offset);
        push_notice(handover, NOTICE_BACK, (Bytes){offset, sizeof offset}, piece);
        if (piece.size == rest.size) break;
        handover->confirmed_offset += (uint32_t)piece.size;
        rest = after(rest, piece.size);
    }
    buffer_free(&handover->unconfirmed);
    handover->untaken_bytes = 0;
    handover->has_offer = handover->has_moved = false;
}

bool handover_has_room(const Handover *handover) {
    return handover->unconfirmed.size < UNCONFIRMED_BYTES_MAX;
}

void handover_write(Handover *handover, StreamRecord record) {
    size_t size = record.bytes.size;
    assert(handover->has_moved && size <= HANDOVER_RECORD_BYTES_MAX);
    const uint8_t header[] = {(uint8_t)record.kind, (uint8_t)(size >> 8), (uint8_t)size};
    buffer_append(&handover->unconfirmed, header, sizeof header);
    buffer_append(&handover->unconfirmed, record.bytes.data, size);
    handover->untaken_bytes += sizeof header + size;
}

Bytes handover_take_output(Handover *handover) {
    if (handover->received_offset - handover->reported_offset >= CONFIRM_EVERY_BYTES &&
        handover_has_room(handover)) {
        uint8_t count[OFFSET_BYTES];
        write_offset(count, handover->received_offset);
        handover_write(handover, (StreamRecord){RECORD_KIND_CONFIRMATION, {count, sizeof count}});
        handover->reported_offset = handover->received_offset;
    }
    size_t size = handover->untaken_bytes;
    handover->untaken_bytes = 0;
    return size ? after(buffer_bytes(&handover->unconfirmed), handover->unconfirmed.size - size)
                : (Bytes){0};
}

void handover_free(Handover *handover) {
    queue_free(&handover->notices);
    buffer_free(&handover->unconfirmed);
    buffer_free(&handover->unread);
}
