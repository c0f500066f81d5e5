/* What a browser's close frame asks for its player. */
#pragma once

#include "gateway/browser.h"

enum {
    CLOSE_FRAME_BYTES_MAX = 131
};

Parting close_frame_parting(Bytes payload);

/* The same for the last bytes that a browser sent, which may begin in the middle of a frame.
 * PARTING_RESUMABLE unless they end with a close frame. */
Parting close_frame_parting_at_end(Bytes tail);
