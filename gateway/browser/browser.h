/* One browser, between its WebSocket and its own connection to the server. It holds no socket and
 * reads no clock. What the frames mean is up to its dialect.
 *
 *     browser_receive -> inbox -> dialect -> peer
 *     browser_next_frame <- outbox, and then the newest state <- dialect <- browser_on_server
 *
 * While it is on WebTransport, the same frames come and go through the calls at the end.
 */
#pragma once

#include "gateway/browser/handover.h"
#include "gateway/browser/shared_schema.h"
#include "gateway/rules/refusal.h"
#include "native-client/session/transfer_target.h"
#include "protocol/transport/transport.h"
#include "protocol/values/pack.h"
#include "support/containers/queue.h"
#include "support/rate_limit.h"

typedef struct Dialect Dialect;

/* RFC 6455's. */
typedef enum CloseCode {
    CLOSE_NORMAL = 1000,
    CLOSE_GOING_AWAY = 1001,
    CLOSE_POLICY = 1008,
    CLOSE_TOO_BIG = 1009
} CloseCode;

typedef struct Counters {
    uint64_t browsers, bad_frames, replaced_syncs;
    uint64_t sent_bytes, received_bytes;
    Refusals refusals;
} Counters;

typedef struct BrowserOptions {
    const char *gateway_secret; /* NULL keeps each browser's address from the server. */
    bool secret_is_optional;    /* It was generated, so the server may not share it. */
    uint32_t frames_per_second_max;
    uint32_t linger_ms;
} BrowserOptions;

/* What all browsers share. Nothing in its buffers lasts from one call to the next, so a thousand
 * browsers work in the same few cache lines. Only the options need to be set. */
typedef struct SharedScratch {
    BrowserOptions options;
    Decoder decoder;
    Arena arena;
    Buffer message, json;
    SharedSchema *newest_schema;
    Counters counters;
} SharedScratch;

typedef struct Browser {
    const Dialect *dialect;
    SharedScratch *shared;
    void *owner;
    Peer *peer; /* The router sets it. NULL while there is a transfer target, and at the end. */
    const TransferTarget *target; /* From a transfer until its server is dialled. */
    Handover *handover;           /* NULL until it asks for WebTransport. */
    uint8_t transfers;            /* A datagram with another count belongs to another server. */
    Micros opened_at, moved_at;
    uint16_t tried_servers; /* For the router: a bit for each. */
    Ip ip;
    bool connected, has_moved, ended;
    bool has_played, has_resumed;
    Refusal probation; /* The limit that it is over, unless it turns out to be resuming. */
    CloseCode close_code;
    Buffer partial_frame;
    size_t frame_bytes; /* So far, with what was cut off. */
    RateLimit frame_limit;
    Queue inbox;          /* Frames that the server cannot be given yet. */
    Queue outbox;         /* Frames that must arrive. */
    SharedSchema *schema; /* Until it is sent. An empty frame keeps its place in the outbox. */
    Bytes long_frame;     /* It goes out in pieces, from that schema or from the copy. */
    Buffer long_frame_copy;
    size_t long_frame_sent_bytes;
    size_t unprobed_bytes; /* Sent since it was last heard or pinged. */
    bool ping_due;         /* With a new number, which a dialect waits for. */
    bool probe_due;        /* With the last number, only to hear from it. */
    uint32_t pings_sent, pings_answered, pongs_owed;
    char ping_text[sizeof "ffffffff"];
    uint32_t unanswered_probes;
    Micros heard_at, probed_at;
    Micros asked_at; /* Of the first probe since it was heard. */
} Browser;

/* As much of a frame as has arrived. */
typedef struct FramePiece {
    Bytes bytes;
    bool binary, last;
} FramePiece;

typedef enum OutgoingType {
    OUTGOING_NOTHING,
    OUTGOING_TEXT,
    OUTGOING_BINARY,
    OUTGOING_PING,
    OUTGOING_CLOSE
} OutgoingType;

/* Lasts until the next call for any browser. */
typedef struct Outgoing {
    OutgoingType type;
    Bytes bytes;
    bool continues, has_more; /* Of the pieces of a long text. */
} Outgoing;

typedef enum LeaveMode {
    LEAVE_RESUMABLE, /* The server keeps the player for the grace time. */
    LEAVE_BRIEF,     /* Likewise, but only for as long as a reload takes. */
    LEAVE_FOR_GOOD
} LeaveMode;

/* The caller goes on to router_connect or browser_refuse. */
Browser *browser_create(const Dialect *dialect, SharedScratch *shared, Ip ip, Micros now);
void browser_destroy(Browser *browser);

void browser_receive(Browser *browser, FramePiece piece, Micros now);
void browser_on_pong(Browser *browser, Bytes payload, Micros now);
void browser_on_server(Browser *browser, const TransportEvent *event, Micros now);
void browser_update(Browser *browser, Micros now);

/* Whether its next update can wait half a second. */
bool browser_is_idle(const Browser *browser);

/* False asks the caller to stop reading, so that TCP slows the browser down. */
bool browser_wants_input(const Browser *browser);
bool browser_has_output(const Browser *browser, Micros now);

/* Call it only when the frame can be written at once: state is chosen at the last moment. */
Outgoing browser_next_frame(Browser *browser, Micros now);

/* The browser has gone. Commands that it got through are still delivered. */
void browser_hang_up(Browser *browser, LeaveMode mode);

/* Hangs up on the browser, after what it is owed and the reason. */
void browser_dismiss(Browser *browser, LeaveMode mode, const char *code, const char *text);

/* Dismisses it for one of the gateway's own limits. */
void browser_refuse(Browser *browser, Refusal refusal);

/* Moves what it is sent to WebTransport. False while the WebSocket is in the middle of a frame. */
bool browser_use_stream(Browser *browser);
void browser_use_websocket(Browser *browser);

static inline bool browser_is_on_webtransport(const Browser *browser) {
    return browser->handover && browser->handover->has_moved;
}

void browser_on_stream(Browser *browser, Bytes bytes, Micros now);
void browser_on_datagram(Browser *browser, Bytes datagram, Micros now);

/* Each is empty when there is nothing, and lasts until the next call for this browser. */
Bytes browser_take_stream(Browser *browser, Micros now);
Bytes browser_take_datagram(Browser *browser, Micros now);

void shared_scratch_free(SharedScratch *shared);
