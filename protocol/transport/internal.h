/* Shared by the adapter's own files. */
#pragma once

#include "protocol/bounds.h"
#include "protocol/message.h"
#include "protocol/security/tls.h"
#include "protocol/transport/transport.h"
#include "support/memory.h"
#include "support/queue.h"
#include "support/rate_limit.h"

#include <enet/enet.h>

enum {
    CHANNEL_STREAM,
    CHANNEL_SYNC,
    CHANNEL_COUNT
};
enum {
    CONNECT_HASTY = 1, /* Bits of a connect's data. */
    CONNECT_FOR_BROWSER = 2,
    /* What ENet keeps of a peer's packets that it cannot deliver. A server must fill a long path.
     */
    WAITING_BYTES_MAX = 128 * 1024,
    WAITING_FROM_SERVER_BYTES_MAX = 1024 * 1024,
    NONCE_BYTES = 8
};

typedef struct Piece {
    const ENetPacket *packet; /* NULL once acknowledged. */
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
    PEER_DIALING, /* Ours, and ENet has not connected it yet. */
    PEER_PROVING,
    PEER_SECURING,
    PEER_OPEN,
    PEER_CLOSING, /* The caller has let go of it. */
    PEER_DEAD     /* Freed when the caller cannot be holding it any more. */
} PeerState;

struct Peer {
    Transport *transport;
    ENetPeer *enet; /* NULL once dead. */
    void *data;
    PeerState state;
    bool outgoing, answered, proven, opened, lossy, hasty, for_browser;
    bool disowned;   /* Since it was last heard, the server seems to have said it is unknown. */
    bool awaits_tls; /* Its stream is not read until its turn comes. */
    Address address;
    Micros created_at, state_since, heard_at;
    uint32_t last_ack_time_ms;
    uint8_t nonce[NONCE_BYTES];
    Buffer greetings; /* The challenge and the echo, until the keys are made. */
    Tls *tls;
    Trust *trust;   /* NULL uses the transport's. */
    Cipher *cipher; /* NULL for plaintext. */
    Stream stream;
};

enum {
    EXEMPT_ADDRESSES_MAX = 64
};

struct Transport {
    ENetHost *host;
    DatagramIo io;
    bool listening, hooked, for_browsers;
    size_t peers_max;
    ENetPeer *slots;         /* All of ENet's peers, whichever the host shows. */
    size_t slots_in_use;     /* None above these. */
    uint64_t *busy_slots;    /* A bitset: those with something to send, or to send again. */
    bool deaf;               /* The hooks give ENet no datagram. */
    struct Batches *batches; /* Both are set by the hooks. */
    void (*send_batch)(Transport *transport);

    ARRAY(Peer *) peers;
    const Certificate *certificate;
    Trust *trust;
    CipherEngine *cipher_engine; /* NULL until a peer needs it. */
    bool plaintext_from_anywhere, limits_loopback;
    uint32_t exempt_ips[EXEMPT_ADDRESSES_MAX];
    size_t exemptions_made;
    RateLimit tls_limit;
    ARRAY(Peer *) awaiting_tls; /* In order of arrival. */

    /* On a host with several addresses, replies must come from the one that was called. */
    uint32_t called_ip;   /* Of the datagram being read; 0 where it is not known. */
    uint32_t *called_ips; /* By ENet's slot. NULL unless it listens on every address. */

    Micros now, next_sweep;
    size_t sweep_cursor; /* Peers below it have been looked at in this sweep. */
    unsigned reads;      /* Of the socket, in this run of polls. */
    bool drained;
    Peer *reading;      /* Its stream may hold more whole messages. */
    ENetPacket *lent;   /* Behind the last event. */
    Failure close_text; /* Behind the last event. */
    TransportTotals totals;
    Decoder decoder;
    Buffer scratch;
};

/* ENet's callbacks carry no context. This is set while one of our calls into ENet runs. */
extern _Thread_local Transport *running_transport;

/* service.c */
void service_start(Transport *transport);
bool service_read(Transport *transport); /* Whether more may be waiting. */
void service_show_all(Transport *transport);

/* Sends ENet's own goodbye, or ours if that is queued. */
void service_say_goodbye(Transport *transport, ENetPeer *enet, bool is_queued);

/* Whatever gives ENet work for a peer must call this. `enet` may be NULL. */
void service_mark_busy(Transport *transport, const ENetPeer *enet);

/* filter.c */
int filter_datagram(ENetHost *host, ENetEvent *event);
void filter_sweep(Transport *transport);
void filter_make_room(Transport *transport);

/* peer.c. The functions that return bool have filled in an event when they return true. */
Peer *peer_create(Transport *transport, Address address, bool outgoing);
bool peer_dial(Peer *peer);
void peer_attach(Peer *peer, ENetPeer *enet);
void peer_enter(Peer *peer, PeerState state);
void peer_pay_for_challenge(Peer *peer);
void peer_kill(Peer *peer);
void peer_destroy(Peer *peer);
bool peer_on_disconnect(Peer *peer, TransportEvent *event);
bool peer_end(Peer *peer, bool left, TransportEvent *event);
void peer_on_heard(Peer *peer);
bool peer_check_deadlines(Peer *peer, TransportEvent *event);
void peer_before_flush(Peer *peer);
void peer_cap_timeouts(Peer *peer);

/* handshake.c */
void handshake_start(Peer *peer);
void handshake_free(Peer *peer);
Peer *handshake_next_turn(Transport *transport); /* NULL if none waits, or none is due. */
bool handshake_on_message(Peer *peer, Bytes bytes, TransportEvent *event);

/* stream.c */
void stream_start(Stream *stream);
void stream_free(Stream *stream);
void stream_seal_from_here(Stream *stream);
void stream_pump(Peer *peer);
void stream_on_resent(Stream *stream, size_t wire_bytes);
void stream_receive(Stream *stream, Bytes piece);
bool stream_next_message(Peer *peer, Bytes *message);
uint32_t stream_drain_time_ms(const Stream *stream);
bool stream_is_light(const Stream *stream); /* Little in flight, and no queue. */
