/* Shared by the transport's own files. */
#pragma once

#include "protocol/message.h"
#include "protocol/security/tls.h"
#include "protocol/transport/enet/adapter.h"
#include "protocol/transport/transport.h"
#include "support/containers/queue.h"
#include "support/memory.h"
#include "support/rate_limit.h"

enum {
    NONCE_BYTES = 8,
    EXEMPT_ADDRESSES_MAX = 64
};

typedef struct Piece {
    const void *name; /* NULL once acknowledged. */
    size_t size_bytes;
} Piece;

typedef struct Stream {
    Queue waiting; /* Whole messages. An empty one stands for `shared`. */
    Bytes shared;
    size_t front_sent_bytes; /* Of the first one, its length included. */
    size_t unsealed_count;   /* Those at the front that belong to the handshake. */
    size_t in_flight_bytes, window_bytes;
    double paced_bytes_per_s; /* Above 0, its owner says how much may go, and not the window. */
    size_t lost_bytes;
    uint16_t hurried_piece;
    ARRAY(Piece) span; /* From the oldest unacknowledged piece to the newest. */
    size_t span_bytes;
    size_t unreported_bytes;
    uint32_t lowest_rtt_ms, queueing_ms;
    Micros pumped_at;
    Buffer received;
    size_t received_offset;
} Stream;

typedef enum PeerState {
    PEER_DIALING, /* Ours, and not connected yet. */
    PEER_PROVING,
    PEER_SECURING,
    PEER_OPEN,
    PEER_CLOSING, /* The caller has let go of it. */
    PEER_DEAD     /* Freed when the caller cannot be holding it any more. */
} PeerState;

struct Peer {
    Transport *transport;
    Channels channels;
    void *data;
    PeerState state;
    bool outgoing, answered, proven, opened, lossy, hasty, for_browser;
    bool awaits_tls; /* Its stream is not read until its turn or its verdict comes. */
    Address address;
    Micros created_at, state_since, heard_at;
    uint8_t nonce[NONCE_BYTES];
    Buffer greetings; /* The challenge and the echo, until the keys are made. */
    Tls *tls;
    TrustCheck *check;  /* Of the server. */
    Buffer last_flight; /* Of TLS. A client holds it back until it trusts the server. */
    Trust *trust;       /* NULL uses the transport's. */
    Cipher cipher;      /* Off for plaintext. */
    Stream stream;
};

struct Transport {
    Adapter *adapter;
    TransportOptions options;
    ARRAY(Peer *) peers;
    Ip exempt_ips[EXEMPT_ADDRESSES_MAX];
    size_t exemptions_made;
    RateLimit tls_limit;
    ARRAY(Peer *) awaiting_tls; /* In order of arrival. */

    Micros now, next_sweep;
    size_t sweep_cursor; /* Peers below it have been looked at in this sweep. */
    unsigned reads;      /* Of the socket, in this run of polls. */
    bool drained;
    Peer *reading;      /* Its stream may hold more whole messages. */
    Failure close_text; /* Behind the last event. */
    Decoder decoder;
    Buffer scratch;
};

/* peer.c. The functions that return bool have filled in an event when they return true. */
Peer *peer_accept(Transport *transport, const AdapterEvent *caller);
void peer_enter(Peer *peer, PeerState state);
void peer_pay_for_challenge(Peer *peer);
void peer_destroy(Peer *peer);
bool peer_on_disconnect(Peer *peer, TransportEvent *event);
bool peer_end(Peer *peer, bool left, TransportEvent *event);
void peer_on_heard(Peer *peer);
bool peer_check_deadlines(Peer *peer, TransportEvent *event);
void peer_before_flush(Peer *peer);
bool peer_wants_flush(const Peer *peer);
void peer_on_redial(Peer *peer);

/* resends.c */
uint32_t resend_after_ms(const Peer *peer, const Unacked *unacked);

/* handshake.c */
bool handshake_admits(const Transport *transport, Ip ip, size_t unopened, size_t unopened_at_ip);
void handshake_start(Peer *peer);
void handshake_free(Peer *peer);
Peer *handshake_next_turn(Transport *transport); /* NULL if none waits, or none is due. */
bool handshake_next_verdict(Transport *transport, TransportEvent *event);
bool handshake_on_message(Peer *peer, Bytes bytes, TransportEvent *event);

/* stream.c */
void stream_start(Stream *stream);
void stream_free(Stream *stream);
void stream_seal_from_here(Stream *stream);
void stream_pump(Peer *peer);
void stream_on_piece_done(Peer *peer, const void *name);
void stream_on_resent(Peer *peer, size_t wire_bytes);
void stream_receive(Stream *stream, Bytes piece);
bool stream_next_message(Peer *peer, Bytes *message);
uint32_t stream_drain_time_ms(const Stream *stream);
bool stream_is_light(const Stream *stream); /* Little in flight, and no queue. */
