/* What the WebSocket protocols do differently. docs/protocol.md describes them. */
#pragma once

#include "gateway/browser/browser.h"

/* Longer frames are cut one byte past the dialect's limit, so their op can still be read. */
typedef struct Incoming {
    Bytes bytes;
    bool binary;
} Incoming;

struct Dialect {
    size_t browser_bytes; /* Of the dialect's own struct, which starts with a Browser. */
    size_t frame_bytes_max;
    bool can_resume; /* Such a dialect also carries secrets and tokens. */

    void (*start)(Browser *browser); /* Optional. */
    void (*finish)(Browser *browser);

    /* False leaves the frame, and all that follow it, in the inbox for later. */
    bool (*on_frame)(Browser *browser, Incoming frame, Micros now);
    /* Optional. It takes every binary frame in place of on_frame, ahead of the inbox. */
    void (*on_packet)(Browser *browser, Bytes packet, Micros now);
    void (*on_server)(Browser *browser, const TransportEvent *event, Micros now);
    void (*update)(Browser *browser, Micros now); /* Optional. */

    /* State is what a newer frame can replace. Taking it may find nothing to say after all. */
    bool (*has_state)(const Browser *browser, Micros now);
    Bytes (*take_state)(Browser *browser, Micros now);

    void (*write_close)(Buffer *out, const char *code, const char *text);
};

extern const Dialect V2_DIALECT, V1_DIALECT, CLASSIC_DIALECT;

/* Queues a frame that must arrive. A browser that is too far behind is dismissed instead. */
void browser_send(Browser *browser, Bytes frame);

/* The same for a schema's JSON, which is not copied. */
void browser_send_schema(Browser *browser, SharedSchema *schema);

/* The dialect has dropped the peer after a transfer. Frames wait until `target`, which is borrowed,
 * has been dialled. */
void browser_move(Browser *browser, const TransferTarget *target, Micros now);

/* The shared buffer for JSON, emptied. */
Buffer *browser_blank_json(Browser *browser);
