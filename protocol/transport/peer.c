/* One connection's life: dialling, staying alive, and closing. */
#include "protocol/transport/internal.h"

#include <assert.h>
#include <enet/time.h>

#define UNANSWERED_TIMEOUT SECONDS(5)
#define DIAL_TIMEOUT SECONDS(15)
#define REDIAL_AFTER SECONDS(4) /* By then the server has swept a half-open peer. */
#define PROOF_TIMEOUT SECONDS(5)
#define SECURING_TIMEOUT SECONDS(10)
#define PING_AFTER_SILENCE SECONDS(3)
#define CLIENT_PING_AFTER_SILENCE (HEARTBEAT_INTERVAL + MILLIS(200))
#define DISOWNED_TIMEOUT SECONDS(1)
#define LINGER SECONDS(5)

enum {
    DIAL_RTT_MS = 200, /* ENet's guess of 500 leaves too few tries on a lossy link. */
    ENET_TIMEOUT_MS = SILENCE_TIMEOUT / 1000 + 1000, /* After ours, because it says no goodbye. */
    PADDING_BYTES = 48,
    CHALLENGE_DATAGRAM_BYTES = 26,
    RESEND_MARGIN_MS = 20,
    EARLY_COPY_MS = 30,
    HURRIED_RESEND_MS = 100,
    HURRIED_BYTES_MAX = 256,
    HASTY_PIECES = 5, /* A server's fifth has the welcome, unless the schema is large. */
    HASTY_WINDOW_BYTES = 3 * DATAGRAM_BYTES_MAX,
    RESENDS_WITHOUT_BACKOFF = 8,
    RESEND_BACKOFF_MS = 50,
};

static_assert((int)SEALING_BYTES == CIPHER_PACKET_OVERHEAD_BYTES,
              "bounds.h leaves room for the seal");

static const double LOSSY = 0.08; /* Below this, two losses in a row hit under 1% of commands. */

Peer *peer_create(Transport *transport, Address address, bool outgoing) {
    Peer *peer = NEW(Peer);
    *peer = (Peer){.transport = transport,
                   .outgoing = outgoing,
                   .address = address,
                   .created_at = transport->now};
    ARRAY_PUSH(transport->peers, peer);
    return peer;
}

void peer_enter(Peer *peer, PeerState state) {
    peer->state = state;
    peer->state_since = peer->transport->now;
    peer_on_heard(peer);
}

void peer_attach(Peer *peer, ENetPeer *enet) {
    peer->enet = enet;
    enet->data = peer;
    service_mark_busy(peer->transport, enet);
    enet->mtu = MIN(enet->mtu, DATAGRAM_BYTES_MAX);
    enet_peer_timeout(enet, ENET_PEER_TIMEOUT_LIMIT, ENET_TIMEOUT_MS, ENET_TIMEOUT_MS);
    /* ENet pings whatever else flows. We ping only into silence. */
    enet_peer_ping_interval(enet, UINT32_MAX);
    stream_start(&peer->stream);
    /* Or one lost ack in the handshake would hold the schema up. */
    if (peer->hasty) peer->stream.window_bytes = HASTY_WINDOW_BYTES;
}

static void detach(Peer *peer) {
    if (!peer->enet) return;
    enet_peer_reset(peer->enet);
    peer->enet->data = NULL; /* A reset keeps it. */
    peer->enet = NULL;
}

bool peer_dial(Peer *peer) {
    detach(peer);
    handshake_free(peer);
    filter_make_room(peer->transport);
    ENetAddress address = {client_ip_to_v4(peer->address.ip), peer->address.port};
    ENetPeer *enet =
        enet_host_connect(peer->transport->host, &address, CHANNEL_COUNT,
                          (peer->hasty ? CONNECT_HASTY : 0) |
                              (peer->transport->for_browsers ? CONNECT_FOR_BROWSER : 0));
    if (!enet) return false;
    peer_attach(peer, enet);
    enet->roundTripTime = DIAL_RTT_MS;
    peer_enter(peer, PEER_DIALING);
    return true;
}

void peer_kill(Peer *peer) {
    detach(peer);
    peer->state = PEER_DEAD;
}

void peer_destroy(Peer *peer) {
    handshake_free(peer);
    cipher_destroy(peer->cipher);
    stream_free(&peer->stream);
    free(peer);
}

void peer_close(Peer *peer, const char *code, const char *text) {
    if (peer->state == PEER_DIALING || peer->state == PEER_DEAD) {
        peer_abandon(peer, false);
        return;
    }
    if (code)
        queue_push(&peer->stream.waiting, MESSAGE(&peer->transport->scratch, MESSAGE_CLOSE,
                                                  freshet_string(code), freshet_string(text)));
    peer_enter(peer, PEER_CLOSING);
    service_mark_busy(peer->transport, peer->enet);
}

/* Only a peer that the caller knows about gets an event. */
bool peer_end(Peer *peer, bool left, TransportEvent *event) {
    bool known = peer->state == PEER_OPEN || (peer->outgoing && peer->state < PEER_OPEN);
    Failure *text = &peer->transport->close_text;
    const char *code = left ? CODE_LEFT : peer->opened ? CODE_LOST : CODE_UNREACHABLE;
    failure_set(text, peer->opened ? "Lost the connection to %s" : "No answer from %s (UDP)",
                address_text(peer->address).text);
    *event =
        (TransportEvent){.type = TRANSPORT_CLOSED, .peer = peer, .code = code, .text = text->text};
    /* The link may have healed this instant, and the other side would wait in vain. */
    peer_abandon(peer, false);
    return known;
}

/* Anyone on the path can forge ENet's disconnect, so it counts only as a lost link. */
bool peer_on_disconnect(Peer *peer, TransportEvent *event) {
    bool still_dialing = peer->outgoing && peer->state < PEER_OPEN &&
                         peer->transport->now - peer->created_at < DIAL_TIMEOUT;
    if (still_dialing && peer_dial(peer)) return false;
    return peer_end(peer, false, event);
}

void peer_on_heard(Peer *peer) {
    peer->heard_at = peer->transport->now;
    peer->disowned = false;
}

Micros peer_silence(Peer *peer) {
    /* ENet's own acknowledgements, of a ping for one, raise no event. */
    if (peer->last_ack_time_ms != peer->enet->lastReceiveTime) peer_on_heard(peer);
    peer->last_ack_time_ms = peer->enet->lastReceiveTime;
    return peer->transport->now - peer->heard_at;
}

/* A ping also draws the word of a restarted server that it does not know us. That word could be
 * forged or late, so it counts only together with silence. */
static bool is_silent(Peer *peer) {
    Micros silence = peer_silence(peer);
    if (silence >= (peer->outgoing ? CLIENT_PING_AFTER_SILENCE : PING_AFTER_SILENCE) &&
        enet_list_empty(&peer->enet->sentReliableCommands)) {
        enet_peer_ping(peer->enet);
        service_mark_busy(peer->transport, peer->enet);
    }
    return silence >= (peer->disowned ? DISOWNED_TIMEOUT : SILENCE_TIMEOUT);
}

/* These bytes pay for the server to send it again. */
void peer_pay_for_challenge(Peer *peer) {
    peer_send_packet(peer, (Bytes){(const uint8_t[PADDING_BYTES]){0}, PADDING_BYTES});
}

static bool is_overdue(Peer *peer) {
    Micros in_state = peer->transport->now - peer->state_since;
    Micros age = peer->transport->now - peer->created_at;
    if (peer->state == PEER_OPEN) return is_silent(peer);
    /* The reason is last in the stream, and a client that missed it would come straight back. */
    if (peer->state == PEER_CLOSING) return peer_silence(peer) >= LINGER;
    if (!peer->outgoing) return in_state >= (peer->proven ? SECURING_TIMEOUT : PROOF_TIMEOUT);
    if (age >= (peer->answered ? DIAL_TIMEOUT : UNANSWERED_TIMEOUT)) return true;
    if (peer->state != PEER_PROVING) return false;
    peer_pay_for_challenge(peer);
    return in_state >= REDIAL_AFTER && !peer_dial(peer);
}

bool peer_check_deadlines(Peer *peer, TransportEvent *event) {
    return is_overdue(peer) && peer_end(peer, false, event);
}

void peer_before_flush(Peer *peer) {
    if (!peer->enet || peer->enet->state != ENET_PEER_STATE_CONNECTED) return;
    stream_pump(peer);
    /* A disconnect discards whatever is still queued. */
    if (peer->state == PEER_CLOSING && !peer_backlog_bytes(peer))
        enet_peer_disconnect(peer->enet, 0);
}

static bool wants_early_copy(const Peer *peer, const ENetOutgoingCommand *command) {
    if (command->sendAttempts % 2 == 0) return false;
    bool is_greeting =
        peer->state < PEER_OPEN || command->command.header.channelID == CHANNEL_STREAM;
    return (peer->hasty && is_greeting && command->reliableSequenceNumber <= HASTY_PIECES) ||
           (peer->lossy && stream_is_light(&peer->stream));
}

static bool is_hurried(const Peer *peer, const ENetOutgoingCommand *command) {
    return command->command.header.channelID == CHANNEL_STREAM &&
           command->reliableSequenceNumber == peer->stream.hurried_piece &&
           command->fragmentLength <= HURRIED_BYTES_MAX;
}

/* An unproven address may draw three times its bytes. Its connect pays for ENet's answers, and the
 * ack of those for the first challenge. Later bytes draw at most twice as many in acks, and the
 * third share pays for resends. */
static void hold_back_challenge(const Peer *peer, ENetOutgoingCommand *challenge) {
    ENetPeer *enet = peer->enet;
    uint32_t later_bytes =
        enet->incomingDataTotal - MIN(enet->incomingDataTotal, sizeof(ENetProtocolAcknowledge) + 2);
    bool paid_for = challenge->sendAttempts <= later_bytes / CHALLENGE_DATAGRAM_BYTES;
    uint32_t wait_ms = wants_early_copy(peer, challenge) ? EARLY_COPY_MS : DIAL_RTT_MS;
    challenge->roundTripTimeout = paid_for ? wait_ms : SILENCE_TIMEOUT / 1000;
    enet->nextTimeout = challenge->sentTime + challenge->roundTripTimeout;
}

/* ENet doubles a command's timeout without limit, which on a lossy link delays commands by seconds
 * and then drops the connection. This keeps it near one round trip. It leaves time for what is in
 * flight to cross a bottleneck, so resends cannot flood one. */
void peer_cap_timeouts(Peer *peer) {
    ENetPeer *enet = peer->enet;
    if (!enet || enet_list_empty(&enet->sentReliableCommands)) return;
    ENetList *sent = &enet->sentReliableCommands;
    if (!peer->proven && !peer->outgoing) {
        hold_back_challenge(peer, (ENetOutgoingCommand *)enet_list_begin(sent));
        return;
    }
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = at->next) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        command->roundTripTimeout =
            enet->roundTripTime + 4 * enet->roundTripTimeVariance + RESEND_MARGIN_MS +
            stream_drain_time_ms(&peer->stream) +
            RESEND_BACKOFF_MS * MAX(command->sendAttempts - RESENDS_WITHOUT_BACKOFF, 0);
        if (wants_early_copy(peer, command))
            command->roundTripTimeout = MIN(command->roundTripTimeout, EARLY_COPY_MS);
        if (is_hurried(peer, command))
            command->roundTripTimeout =
                MIN(command->roundTripTimeout,
                    MAX(HURRIED_RESEND_MS, enet->roundTripTime / 3) * command->sendAttempts);
        enet_uint32 deadline = command->sentTime + command->roundTripTimeout;
        if (at == enet_list_begin(sent) || ENET_TIME_LESS(deadline, enet->nextTimeout))
            enet->nextTimeout = deadline;
    }
}

void peer_set_loss(Peer *peer, double loss) {
    peer->lossy = loss >= LOSSY;
}

void peer_send_packet(Peer *peer, Bytes packet) {
    assert(packet.size <= peer_packet_bytes_max(peer));
    uint8_t sealed[PACKET_BYTES_MAX];
    if (peer->cipher) packet = (Bytes){sealed, cipher_seal_packet(peer->cipher, packet, sealed)};
    /* Not merely unreliable: ENet sends every 65,536th sequenced packet reliably. */
    ENetPacket *copy = enet_packet_create(packet.data, packet.size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (copy && enet_peer_send(peer->enet, CHANNEL_SYNC, copy) < 0) enet_packet_destroy(copy);
    service_mark_busy(peer->transport, peer->enet);
}

void peer_prefetch(const Peer *peer) {
    prefetch(peer, sizeof *peer);
}

void peer_prefetch_parts(const Peer *peer) {
    prefetch(peer->enet, offsetof(ENetPeer, unsequencedWindow));
    prefetch(peer->cipher, CIPHER_KEYS_BYTES + CACHE_LINE_BYTES);
}

size_t peer_packet_bytes_max(const Peer *peer) {
    return peer->enet->mtu - ENET_RESERVED_BYTES - (peer->cipher ? SEALING_BYTES : 0);
}

size_t peer_packet_overhead_bytes(const Peer *peer) {
    return UDP_IP_HEADER_BYTES + ENET_HEADER_BYTES + (peer->cipher ? SEALING_BYTES : 0);
}

void *peer_data(const Peer *peer) {
    return peer->data;
}

void peer_set_data(Peer *peer, void *data) {
    peer->data = data;
}

void peer_set_trust(Peer *peer, Trust *trust) {
    peer->trust = trust;
}

bool peer_is_hasty(const Peer *peer) {
    return peer->hasty;
}

bool peer_is_for_browser(const Peer *peer) {
    return peer->for_browser;
}

Address peer_address(const Peer *peer) {
    return peer->address;
}
