/* Proven, encrypted connections over UDP, each with a stream of messages and unreliable packets.
 *
 *     while (transport_poll(transport, now, &event)) handle(&event);
 *     ... peer_send_message, peer_send_packet ...
 *     transport_flush(transport, now);
 *
 * Poll at least every TRANSPORT_POLL_INTERVAL, because resends and timeouts happen there.
 *
 * The peers are spread evenly over lanes. Between polls, each lane may have a thread of its own,
 * which may send to its peers, flush them, and send the lane's batch. Every other call needs all
 * lanes to be at rest.
 */
#pragma once

#include "protocol/transport/enet/socket.h"
#include "support/clock.h"

#define TRANSPORT_POLL_INTERVAL MILLIS(20)

struct Certificate;
struct Trust;

typedef struct TransportOptions {
    const Address *listen; /* NULL only makes connections. */
    size_t peers_max;      /* (1) Up to LISTENER_PEERS_MAX, or a dialler's TRANSPORT_PEERS_MAX. */
    size_t lanes;          /* (1) Up to TRANSPORT_LANES_MAX. */
    const DatagramIo *io;

    /* Both are borrowed. A listener with no certificate, or a dialler with no trust, is plaintext.
     */
    const struct Certificate *certificate;
    struct Trust *trust;
    bool plaintext_from_anywhere; /* Otherwise only from loopback. */
    bool limits_loopback;
    bool for_browsers; /* A gateway's connections say so when they dial. */
} TransportOptions;

typedef enum TransportEventType {
    TRANSPORT_CONNECTED, /* The handshake is done. */
    TRANSPORT_MESSAGE,   /* From the command stream. */
    TRANSPORT_PACKET,    /* From the sync stream. */
    TRANSPORT_CLOSED     /* The peer's last event; only peer_data and peer_address still work. */
} TransportEventType;

/* Lasts until the next poll. */
typedef struct TransportEvent {
    TransportEventType type;
    Peer *peer;
    Bytes bytes;
    const char *code, *text; /* Why it closed: one of message.h's codes, and a sentence. */
} TransportEvent;

Transport *transport_open(const TransportOptions *options, Micros now, Failure *failure);

/* Tells every peer, once and unreliably. */
void transport_close(Transport *transport);

/* NULL when every peer is in use. Otherwise CONNECTED or CLOSED follows, within 15 s. */
Peer *transport_connect(Transport *transport, Address address, Micros now);

/* The same while a player waits. Both ends send their first few pieces twice, since one loss in a
 * handshake costs several round trips. */
Peer *transport_connect_in_haste(Transport *transport, Address address, Micros now);

bool transport_poll(Transport *transport, Micros now, TransportEvent *event);

/* Sends what is queued, many datagrams to a system call, so call it once for a batch of sends. */
void transport_flush(Transport *transport, Micros now);

/* Optional: sends the datagrams that peer_flush has made for one lane's peers. */
void transport_send_batch(Transport *transport, size_t lane);

/* For the handshakes that follow. */
void transport_set_certificate(Transport *transport, const struct Certificate *certificate);

/* Lets an address, a gateway's, have any number of handshakes under way. */
void transport_exempt(Transport *transport, Address address);
bool transport_is_exempt(const Transport *transport, Ip ip); /* The last 64 are. */

void transport_set_trust(Transport *transport, struct Trust *trust); /* Before it dials. */

int transport_socket(const Transport *transport);
bool transport_is_hooked(const Transport *transport); /* See enet/hooks.c. */
Address transport_address(const Transport *transport);
size_t transport_receive_buffer_bytes(const Transport *transport);
TransportTotals transport_totals(Transport *transport);

/* Counts those that are still saying goodbye. */
size_t transport_peer_count(const Transport *transport);

void *peer_data(const Peer *peer);
void peer_set_data(Peer *peer, void *data);

/* Verifies a peer that was just dialled by this, which is borrowed until its handshake ends. */
void peer_set_trust(Peer *peer, struct Trust *trust);

size_t peer_lane(const Peer *peer); /* Once it is connected, this never changes. */
Address peer_address(const Peer *peer);
bool peer_is_for_browser(const Peer *peer); /* By its own word. */
Micros peer_silence(Peer *peer);            /* A live one is heard every 3 s or so. */
size_t peer_packet_bytes_max(const Peer *peer);

/* What a packet alone in its datagram costs on the wire, beyond its own bytes. */
size_t peer_packet_overhead_bytes(const Peer *peer);

/* Returns false, and queues nothing, when a megabyte is waiting already. */
bool peer_send_message(Peer *peer, Bytes message);

/* The same for the one message that all peers get alike, which may be large. It is not copied, so
 * it must outlast the peer. */
void peer_send_shared(Peer *peer, Bytes message);

void peer_send_packet(Peer *peer, Bytes packet);

/* On a lossy link, a small piece of the stream goes twice without
 * waiting for its timeout. ENet cannot measure loss once we do that, so the sync stream tells it.
 */
void peer_set_loss(Peer *peer, double loss);

/* Hands waiting messages to ENet as far as the link allows, ahead of any packet sent later. A flush
 * does this too. Returns the bytes that the stream has put on the wire since the last call. */
size_t peer_pump(Peer *peer);

/* The same for an owner that paces the stream itself: from now on, nothing leaves but by this call,
 * until the peer closes. */
size_t peer_pump_paced(Peer *peer, size_t allowed_bytes, double link_bytes_per_s);

/* The bytes that the stream has had to send again since the last call. */
size_t peer_take_lost_bytes(Peer *peer);

/* Much waits for the next piece, so it is sent again and again until it is acknowledged. */
void peer_hurry_next_piece(Peer *peer);
Micros peer_rtt(const Peer *peer);

/* Optional: these ask for the memory that sending will touch, the second some time after the first.
 */
void peer_prefetch(const Peer *peer);
void peer_prefetch_parts(const Peer *peer);

/* Optional: does this peer's part of the next transport_flush now, while it is in the cache. */
void peer_flush(Peer *peer);

/* Bytes of messages that wait, or that the other side has yet to acknowledge. */
size_t peer_backlog_bytes(const Peer *peer);
size_t peer_waiting_bytes(const Peer *peer);

/* Drops messages that have not begun to leave, so that a reason for closing is not stuck behind
 * them. */
void peer_discard_backlog(Peer *peer);

/* Each of these ends the caller's use of the peer, and no more events come for it. */

/* Delivers what is queued and then, from a server, the reason. A client passes NULL twice. */
void peer_close(Peer *peer, const char *code, const char *text);

/* One unreliable goodbye. With `leaving`, the server sees CODE_LEFT and not CODE_LOST. */
void peer_abandon(Peer *peer, bool leaving);
