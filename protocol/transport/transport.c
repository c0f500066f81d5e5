/* The host: opening it, and turning ENet's events into ours. */
#include "protocol/transport/internal.h"

#include "support/bitset.h"

#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#define SWEEP_INTERVAL MILLIS(250)

enum {
    READS_PER_POLL_MAX = 32, /* A flood must not keep the caller from its tick. */
    BUSY_PEERS_MIN = 16,     /* Fewer fit in the socket buffer that ENet asks for. */
    SOCKET_BUFFER_BYTES = 8 * 1024 * 1024,
    /* A TLS handshake costs as much as serving a hundred players for a tick. */
    TLS_HANDSHAKES_PER_SECOND = 1000,
    TLS_HANDSHAKES_AT_ONCE = 16,
    PEER_DATA_PREFETCHED_BYTES = 10 * CACHE_LINE_BYTES,
    AWAITING_TLS_BYTES_MAX = 16 * 1024,
};

static void initialize_enet(void) {
    enet_initialize();
}

static void configure_host(Transport *transport) {
    ENetHost *host = transport->host;
    host->mtu = DATAGRAM_BYTES_MAX;
    host->maximumPacketSize = ENET_PROTOCOL_MAXIMUM_MTU;
    host->maximumWaitingData =
        transport->listening ? WAITING_BYTES_MAX : WAITING_FROM_SERVER_BYTES_MAX;
    host->intercept = filter_datagram;
    service_show_all(transport);
    if (transport->peers_max < BUSY_PEERS_MIN) return;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);
}

static void learn_called_addresses(Transport *transport) {
#ifdef IP_PKTINFO
    setsockopt(transport->host->socket, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
#endif
    transport->called_ips = allocate(transport->peers_max, sizeof *transport->called_ips);
}

Transport *transport_open(const TransportOptions *options, Micros now, Failure *failure) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_enet);

    size_t peers_max = CLAMP(options->peers_max, 1, TRANSPORT_PEERS_MAX);
    bool binds = options->listen && !options->io;
    Address address = binds ? *options->listen : (Address){0};
    ENetHost *host =
        enet_host_create(binds ? &(ENetAddress){client_ip_to_v4(address.ip), address.port} : NULL,
                         peers_max, CHANNEL_COUNT, 0, 0);
    if (!host) {
        const char *cause = strerror(errno);
        if (binds)
            failure_set(failure, "cannot listen on UDP %s: %s", address_text(address).text, cause);
        else
            failure_set(failure, "cannot open a UDP socket: %s", cause);
        return NULL;
    }
    Transport *transport = NEW(Transport);
    *transport =
        (Transport){.host = host,
                    .io = options->io ? *options->io : (DatagramIo){0},
                    .listening = options->listen != NULL,
                    .for_browsers = options->for_browsers,
                    .peers_max = peers_max,
                    .slots = host->peers,
                    .slots_in_use = 1,
                    .busy_slots = allocate(BITSET_WORDS(peers_max), sizeof(uint64_t)),
                    .tls_limit = rate_limit(TLS_HANDSHAKES_PER_SECOND, TLS_HANDSHAKES_AT_ONCE),
                    .now = now,
                    .certificate = options->certificate,
                    .trust = options->trust,
                    .plaintext_from_anywhere = options->plaintext_from_anywhere,
                    .limits_loopback = options->limits_loopback,
                    .next_sweep = now + SWEEP_INTERVAL};
    configure_host(transport);
    if (binds && !client_ip_to_v4(address.ip)) learn_called_addresses(transport);
    service_start(transport);
    if (!options->io || transport->hooked) return transport;
    failure_set(failure, "this build of ENet cannot run on a simulated network");
    transport_close(transport);
    return NULL;
}

static void return_lent_packet(Transport *transport) {
    if (transport->lent) enet_packet_destroy(transport->lent);
    transport->lent = NULL;
}

void transport_close(Transport *transport) {
    if (!transport) return;
    for (size_t i = 0; i < transport->peers.count; i++) {
        peer_abandon(transport->peers.items[i], false);
        peer_destroy(transport->peers.items[i]);
    }
    return_lent_packet(transport);
    transport->host->peerCount = transport->peers_max;
    enet_host_destroy(transport->host);
    decoder_free(&transport->decoder);
    buffer_free(&transport->scratch);
    free(transport->peers.items);
    free(transport->awaiting_tls.items);
    free(transport->called_ips);
    free(transport->busy_slots);
    free(transport->batches);
    cipher_engine_destroy(transport->cipher_engine);
    free(transport);
}

static Peer *connect_to(Transport *transport, Address address, bool hasty, Micros now) {
    transport->now = now;
    Peer *peer = peer_create(transport, address, true);
    peer->hasty = hasty;
    if (peer_dial(peer)) return peer;
    peer_kill(peer);
    return NULL;
}

Peer *transport_connect(Transport *transport, Address address, Micros now) {
    return connect_to(transport, address, false, now);
}

Peer *transport_connect_in_haste(Transport *transport, Address address, Micros now) {
    return connect_to(transport, address, true, now);
}

/* ENet tells connections from one socket apart by the server's slot. After a restart the server
 * hands out slots that older peers of ours still write to, which would garble the new connections.
 */
static bool end_predecessor(const Peer *peer, TransportEvent *event) {
    const Transport *transport = peer->transport;
    for (size_t i = 0; peer->outgoing && i < transport->peers.count; i++) {
        Peer *other = transport->peers.items[i];
        if (other == peer || !other->enet || other->state == PEER_DIALING ||
            other->enet->outgoingPeerID != peer->enet->outgoingPeerID ||
            !address_equal(other->address, peer->address))
            continue;
        enet_peer_reset(other->enet); /* Now its goodbye is not sent, and cannot end the new one. */
        return peer_on_disconnect(other, event);
    }
    return false;
}

static bool on_connect(Transport *transport, ENetPeer *enet, TransportEvent *event) {
    Peer *peer = enet->data;
    if (!peer) {
        peer = peer_create(
            transport, (Address){client_ip_from_v4(enet->address.host), enet->address.port}, false);
        peer->hasty = enet->eventData & CONNECT_HASTY;
        peer->for_browser = enet->eventData & CONNECT_FOR_BROWSER;
        peer_attach(peer, enet);
    }
    /* ENet's throttle would drop sync packets behind the pacer's back when the round trip rises.
     * Set directly, since enet_peer_throttle_configure also sends a command to an unproven address,
     * and only now, since ENet fails a connect whose answer does not repeat the peer's values. */
    enet->packetThrottleAcceleration = ENET_PEER_PACKET_THROTTLE_SCALE;
    enet->packetThrottleDeceleration = 0;
    handshake_start(peer);
    if (peer->hasty && peer->outgoing) peer_pay_for_challenge(peer);
    return end_predecessor(peer, event);
}

static bool on_piece(Peer *peer, ENetPacket *piece, TransportEvent *event) {
    Bytes bytes = {piece->data, piece->dataLength};
    /* ENet has acknowledged it, so the genuine piece will never come. Only a resume mends that. */
    if (peer->cipher && !cipher_open_piece(peer->cipher, piece->data, piece->dataLength, &bytes))
        return peer_end(peer, false, event);
    peer_on_heard(peer);
    stream_receive(&peer->stream, bytes);
    if (peer->awaits_tls && peer->stream.received.size > AWAITING_TLS_BYTES_MAX)
        return peer_end(peer, false, event);
    peer->transport->reading = peer;
    return false;
}

static bool on_packet(Peer *peer, ENetPacket *packet, TransportEvent *event) {
    Bytes bytes = {packet->data, packet->dataLength};
    prefetch(peer->data, PEER_DATA_PREFETCHED_BYTES); /* It comes in while we decrypt. */
    if (peer->state != PEER_OPEN ||
        (peer->cipher &&
         !cipher_open_packet(peer->cipher, packet->data, packet->dataLength, &bytes)))
        return false;
    if (!peer->outgoing && message_peek(bytes) == MESSAGE_LEAVE) return peer_end(peer, true, event);
    peer_on_heard(peer);
    *event = (TransportEvent){.type = TRANSPORT_PACKET, .peer = peer, .bytes = bytes};
    return true;
}

static bool on_receive(Peer *peer, const ENetEvent *enet_event, TransportEvent *event) {
    if (peer->state == PEER_CLOSING) return false;
    return (enet_event->channelID == CHANNEL_STREAM ? on_piece
                                                    : on_packet)(peer, enet_event->packet, event);
}

static bool on_enet_event(Transport *transport, const ENetEvent *enet_event,
                          TransportEvent *event) {
    Peer *peer = enet_event->peer->data;
    return_lent_packet(transport);
    transport->lent = enet_event->packet;
    if (enet_event->type == ENET_EVENT_TYPE_CONNECT)
        return on_connect(transport, enet_event->peer, event);
    if (!peer) return false;
    if (enet_event->type == ENET_EVENT_TYPE_RECEIVE) return on_receive(peer, enet_event, event);
    return enet_event->type == ENET_EVENT_TYPE_DISCONNECT && peer_on_disconnect(peer, event);
}

static bool next_message(Transport *transport, TransportEvent *event) {
    Peer *peer = transport->reading;
    Bytes bytes;
    while (peer && peer->state < PEER_CLOSING && !peer->awaits_tls &&
           stream_next_message(peer, &bytes))
        if (handshake_on_message(peer, bytes, event)) return true;
    transport->reading = NULL;
    return false;
}

/* Stops at each event, and carries on from there at the next call. */
static bool sweep(Transport *transport, TransportEvent *event) {
    while (transport->sweep_cursor < transport->peers.count) {
        Peer *peer = transport->peers.items[transport->sweep_cursor];
        if (peer->state == PEER_DEAD) {
            ARRAY_SWAP_REMOVE(transport->peers, transport->sweep_cursor);
            peer_destroy(peer);
            continue;
        }
        transport->sweep_cursor++;
        if (peer_check_deadlines(peer, event)) return true;
    }
    filter_sweep(transport);
    transport_totals(transport);
    transport->sweep_cursor = 0;
    transport->next_sweep = transport->now + SWEEP_INTERVAL;
    return false;
}

/* ENet throws away undelivered packets when a disconnect arrives, so its events are always used
 * up before the socket is read again. */
bool transport_poll(Transport *transport, Micros now, TransportEvent *event) {
    transport->now = now;
    for (;;) {
        ENetEvent enet_event;
        if (next_message(transport, event)) return true;
        if (enet_host_check_events(transport->host, &enet_event) > 0) {
            if (on_enet_event(transport, &enet_event, event)) return true;
        } else if (!transport->drained) {
            transport->drained =
                !service_read(transport) || ++transport->reads >= READS_PER_POLL_MAX;
        } else {
            transport->reading = handshake_next_turn(transport);
            if (!transport->reading) break;
        }
    }
    if (now >= transport->next_sweep && sweep(transport, event)) return true;
    transport->drained = false;
    transport->reads = 0;
    return false;
}

void peer_abandon(Peer *peer, bool leaving) {
    /* Only a sealed goodbye can end a player. No disconnect follows it, because ENet would throw
     * away a packet that it reads together with one. */
    bool seals =
        leaving && peer->opened && peer->enet && peer->enet->state == ENET_PEER_STATE_CONNECTED;
    if (seals)
        peer_send_packet(peer, message_encode(&peer->transport->scratch, MESSAGE_LEAVE,
                                              freshet_none(), STRUCTS_AS_ARRAYS));
    /* Even a goodbye is more than an unproven address has paid for. */
    if (peer->enet && (peer->outgoing || peer->proven))
        service_say_goodbye(peer->transport, peer->enet, seals);
    peer_kill(peer);
}

void transport_set_certificate(Transport *transport, const Certificate *certificate) {
    transport->certificate = certificate;
}

int transport_socket(const Transport *transport) {
    return transport->host->socket;
}

bool transport_is_hooked(const Transport *transport) {
    return transport->hooked;
}

Address transport_address(const Transport *transport) {
    ENetAddress address = {0};
    enet_socket_get_address(transport->host->socket, &address);
    return (Address){client_ip_from_v4(address.host), address.port};
}

size_t transport_receive_buffer_bytes(const Transport *transport) {
    int size_bytes = 0;
    getsockopt(transport->host->socket, SOL_SOCKET, SO_RCVBUF, &size_bytes,
               &(socklen_t){sizeof size_bytes});
    return size_bytes;
}

/* ENet counts in 32 bits, so each sweep moves its counts here. */
TransportTotals transport_totals(Transport *transport) {
    ENetHost *host = transport->host;
    transport->totals.sent_bytes +=
        host->totalSentData + (uint64_t)host->totalSentPackets * UDP_IP_HEADER_BYTES;
    transport->totals.received_bytes +=
        host->totalReceivedData + (uint64_t)host->totalReceivedPackets * UDP_IP_HEADER_BYTES;
    transport->totals.sent_datagrams += host->totalSentPackets;
    transport->totals.received_datagrams += host->totalReceivedPackets;
    host->totalSentData = host->totalSentPackets = 0;
    host->totalReceivedData = host->totalReceivedPackets = 0;
    return transport->totals;
}

size_t transport_peer_count(const Transport *transport) {
    size_t count = 0;
    for (size_t i = 0; i < transport->peers.count; i++)
        count += transport->peers.items[i]->state != PEER_DEAD;
    return count;
}
