/* The one adapter for ENet. Nothing outside this folder sees ENet's types or calls it.
 *
 * It gives connections that carry reliable pieces, in order, and unreliable packets. It works
 * around ENet's traps, and asks the transport for each policy through AdapterCalls.
 */
#pragma once

#include "protocol/transport/enet/socket.h"
#include "support/clock.h"

enum {
    PIECE_HEADER_BYTES = 6,
    /* What ENet keeps of a peer's packets that it cannot deliver. A server must fill a long path.
     */
    WAITING_BYTES_MAX = 128 * 1024,
    WAITING_FROM_SERVER_BYTES_MAX = 1024 * 1024,
    CONNECT_HASTY = 1, /* Bits of a connect's flags. */
    CONNECT_FOR_BROWSER = 2,
    CONNECT_TAKES_BUNDLES = 4,
    DIAL_RTT_MS = 200 /* ENet's guess of 500 leaves too few tries on a lossy link. */
};

typedef struct Adapter Adapter;

/* The adapter's part of a Peer: one channel for pieces, and one for packets. */
typedef struct Channels {
    Adapter *adapter;
    struct Lane *lane;
    Peer *peer;
    void *enet;         /* NULL while it has no connection. */
    bool disowned;      /* Set when the server seems to say that it does not know us. */
    bool takes_bundles; /* A dialler has said so, or a listener has sent one. See bundle.h. */
    uint32_t last_ack_time_ms;
} Channels;

/* A piece, a ping or a connect that has been sent and not acknowledged. */
typedef struct Unacked {
    bool is_piece;
    uint16_t sequence, attempts;
    size_t size_bytes;
    uint32_t rtt_ms, rtt_variance_ms;
    uint32_t bytes_since_connect; /* Received from the peer. */
} Unacked;

typedef struct AdapterCalls {
    /* Whether to answer a connect while so many connections are not open. */
    bool (*admits)(const Transport *transport, Ip ip, size_t unopened, size_t unopened_at_ip);
    void (*on_redial)(Peer *peer); /* Its other end has begun a new connection in its place. */
    void (*before_flush)(Peer *peer);
    bool (*wants_flush)(const Peer *peer);
    uint32_t (*resend_after_ms)(const Peer *peer, const Unacked *unacked);
    void (*on_resent)(Peer *peer, size_t wire_bytes);
    void (*on_piece_done)(Peer *peer, const void *piece); /* Acknowledged or given up. */
} AdapterCalls;

typedef enum AdapterEventType {
    ADAPTER_CONNECTED,
    ADAPTER_PIECE,
    ADAPTER_PACKET,
    ADAPTER_DISCONNECTED
} AdapterEventType;

/* Lasts until the next one. */
typedef struct AdapterEvent {
    AdapterEventType type;
    Peer *peer; /* NULL only for a new caller, whose `enet` goes to channels_attach. */
    void *enet;
    Address address;
    uint32_t flags;
    uint8_t *data; /* It may be decrypted in place. */
    size_t size_bytes;
} AdapterEvent;

typedef struct AdapterOptions {
    const Address *listen;
    size_t peers_max, lanes;
    const DatagramIo *io;
    const AdapterCalls *calls;
    Transport *transport;
    const Micros *now; /* The transport's clock. */
} AdapterOptions;

Adapter *adapter_open(const AdapterOptions *options, Failure *failure);
void adapter_close(Adapter *adapter);

/* Reads the socket, acknowledges and resends. Returns whether more may be waiting. ENet throws
 * away undelivered packets when a disconnect arrives, so use up the events before the next read. */
bool adapter_read(Adapter *adapter);
bool adapter_next_event(Adapter *adapter, AdapterEvent *event);
void adapter_flush(Adapter *adapter);
void adapter_send_batch(Adapter *adapter, size_t lane);
void adapter_sweep(Adapter *adapter); /* Call it four times a second. */

int adapter_descriptor(const Adapter *adapter);
bool adapter_is_hooked(const Adapter *adapter);
Address adapter_address(const Adapter *adapter);
TransportTotals adapter_totals(Adapter *adapter);

/* False if all are in use. */
bool channels_dial(Channels *channels, Address address, uint32_t flags);
void channels_attach(Channels *channels, void *connection);
void channels_set_open(Channels *channels, bool is_open); /* See AdapterCalls.admits. */
void channels_drop(Channels *channels);                   /* Silently. */
void channels_disconnect(
    Channels *channels); /* Reliably, but it discards whatever is still queued. */

/* Sends at once what is queued, or else an unreliable disconnect. */
void channels_say_goodbye(Channels *channels, bool is_queued);

/* Returns the name that on_piece_done will be given. */
const void *channels_send_piece(Channels *channels, Bytes piece);
void channels_send_packet(Channels *channels, Bytes packet);
void channels_ping(Channels *channels); /* Unless something else awaits an ack. */
void channels_want_flush(Channels *channels);
void channels_flush(
    Channels *channels); /* Its part of the next adapter_flush, if that saves time. */
void channels_lift_window(Channels *channels);
void channels_prefetch(const Channels *channels);

size_t channels_lane(const Channels *channels);
bool channels_is_connected(const Channels *channels);
bool channels_shares_remote_slot(const Channels *a, const Channels *b);
bool channels_take_ack(Channels *channels); /* Whether one has come since the last call. */
uint16_t channels_next_sequence(const Channels *channels);
uint32_t channels_rtt_ms(const Channels *channels);
size_t channels_payload_bytes_max(const Channels *channels);
