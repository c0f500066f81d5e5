#include "gateway/browser/close_frame.h"

#include <assert.h>

/* RFC 6455: the opcode, the length, the mask, and then the masked code and reason. */
enum {
    FINAL_CLOSE = 0x88,
    IS_MASKED = 0x80,
    MASK_OFFSET = 2,
    HEADER_BYTES = 6,
    CODE_BYTES = 2,
    PAYLOAD_BYTES_MAX = 125
};
static_assert(HEADER_BYTES + PAYLOAD_BYTES_MAX == CLOSE_FRAME_BYTES_MAX, "a tail holds any frame");

/* A browser is "going away" both when its tab is closed and when it reloads. */
LeaveMode close_frame_leave_mode(Bytes payload) {
    switch (payload.size >= CODE_BYTES ? payload.data[0] << 8 | payload.data[1] : 0) {
    case CLOSE_NORMAL: return LEAVE_FOR_GOOD;
    case CLOSE_GOING_AWAY: return LEAVE_BRIEF;
    default: return LEAVE_RESUMABLE;
    }
}

LeaveMode close_frame_leave_mode_at_end(Bytes tail) {
    size_t frame_bytes_max = MIN(tail.size, (size_t)CLOSE_FRAME_BYTES_MAX);
    for (size_t size = HEADER_BYTES + CODE_BYTES; size <= frame_bytes_max; size++) {
        const uint8_t *frame = tail.data + tail.size - size;
        if (frame[0] != FINAL_CLOSE || frame[1] != (IS_MASKED | (size - HEADER_BYTES))) continue;
        const uint8_t *mask = frame + MASK_OFFSET, *masked = frame + HEADER_BYTES;
        const uint8_t code[CODE_BYTES] = {masked[0] ^ mask[0], masked[1] ^ mask[1]};
        return close_frame_leave_mode((Bytes){code, sizeof code});
    }
    return LEAVE_RESUMABLE;
}
