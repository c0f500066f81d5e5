/* A browser's `op|json` frames as messages for the server. */
#pragma once

#include "gateway/browser/dialect.h"
#include "protocol/message.h"

enum {
    UPLINK_FRAME_BYTES_MAX = 16 * 1024
};

typedef struct Translation {
    MessageType type;
    Bytes message;
    bool is_proper_login; /* A name or a map, which the server answers in one way or another. */
    bool resumes;         /* It has a resume token. */
    bool is_call;
} Translation;

/* The message is in `shared`. After a failure the type is still set: whatever cannot be told to
 * be something else is a command. */
bool uplink_translate(Incoming frame, size_t packet_bytes_max, SharedScratch *shared,
                      Translation *translation, Failure *failure);
