#include "gateway/browser/close_frame.h"
#include "support/random.h"

#include <criterion/criterion.h>

Test(close_frame, is_found_after_any_bytes_and_only_when_whole) {
    static const struct {
        uint16_t code;
        LeaveMode mode;
    } closes[] = {{1000, LEAVE_FOR_GOOD}, {1001, LEAVE_BRIEF}, {4000, LEAVE_RESUMABLE}};
    Random random = {7};
    for (size_t round = 0; round < 300; round++) {
        uint8_t bytes[2 * CLOSE_FRAME_BYTES_MAX];
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)random_next(&random);
        size_t start = random_below(&random, CLOSE_FRAME_BYTES_MAX);
        size_t payload_bytes = 2 + round % 124, size = start + 6 + payload_bytes;
        uint16_t code = closes[round % COUNT_OF(closes)].code;
        uint8_t *frame = bytes + start;
        frame[0] = 0x88;
        frame[1] = (uint8_t)(0x80 | payload_bytes);
        frame[6] = (uint8_t)(frame[2] ^ code >> 8);
        frame[7] = (uint8_t)(frame[3] ^ code);
        cr_assert_eq(close_frame_leave_mode_at_end((Bytes){bytes, size}),
                     closes[round % COUNT_OF(closes)].mode, "round %zu", round);
        cr_assert_eq(close_frame_leave_mode_at_end((Bytes){bytes, size - 1}), LEAVE_RESUMABLE);
    }
}
