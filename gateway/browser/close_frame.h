/* What a browser's close frame asks for its player. */
#pragma once

#include "gateway/browser/browser.h"

enum {
    CLOSE_FRAME_BYTES_MAX = 131
};

LeaveMode close_frame_leave_mode(Bytes payload);

/* The same for the last bytes that a browser sent, which may begin in the middle of a frame.
 * LEAVE_RESUMABLE unless they end with a close frame. */
LeaveMode close_frame_leave_mode_at_end(Bytes tail);
