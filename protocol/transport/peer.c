/* One connection's life: dialling, staying alive, and closing. */
#include "protocol/transport/internal.h"

#include <assert.h>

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
    PADDING_BYTES = 48,
    HASTY_WINDOW_BYTES = 3 * DATAGRAM_BYTES_MAX
};

static_assert((int)SEALING_BYTES == CIPHER_PACKET_OVERHEAD_BYTES,
              "bounds.h leaves room for the seal");

static Peer *peer_create(Transport *transport, Address address, bool outgoing) {
    Peer *peer = NEW(Peer);
    *peer = (Peer){.transport = transport,
                   .channels = {.adapter = transport->adapter, .peer = peer},
                   .outgoing = outgoing,
                   .address = address,
                   .created_at = transport->now};
    ARRAY_PUSH(transport->peers, peer);
    return peer;
}

void peer_enter(Peer *peer, PeerState state) {
    peer->state = state;
    channels_set_open(&peer->channels, state == PEER_OPEN);
    peer->state_since = peer->transport->now;
    peer_on_heard(peer);
}

static void start_stream(Peer *peer) {
    stream_start(&peer->stream);
    /* With a smaller window, one lost ack in the handshake would hold the schema up. */
    if (peer->hasty) peer->stream.window_bytes = HASTY_WINDOW_BYTES;
}

static bool dial(Peer *peer) {
    channels_drop(&peer->channels);
    handshake_free(peer);
    uint32_t flags = (peer->hasty ? CONNECT_HASTY : 0) |
                     (peer->transport->options.for_browsers ? CONNECT_FOR_BROWSER : 0);
    if (!channels_dial(&peer->channels, peer->address, flags)) return false;
    start_stream(peer);
    peer_enter(peer, PEER_DIALING);
    return true;
}

static void end_silently(Peer *peer) {
    channels_drop(&peer->channels);
    peer->state = PEER_DEAD;
}

static Peer *peer_connect(Transport *transport, Address address, bool hasty, Micros now) {
    transport->now = now;
    Peer *peer = peer_create(transport, address, true);
    peer->hasty = hasty;
    if (dial(peer)) return peer;
    end_silently(peer);
    return NULL;
}

Peer *transport_connect(Transport *transport, Address address, Micros now) {
    return peer_connect(transport, address, false, now);
}

Peer *transport_connect_in_haste(Transport *transport, Address address, Micros now) {
    return peer_connect(transport, address, true, now);
}

Peer *peer_accept(Transport *transport, const AdapterEvent *caller) {
    Peer *peer = peer_create(transport, caller->address, false);
    peer->hasty = caller->flags & CONNECT_HASTY;
    peer->for_browser = caller->flags & CONNECT_FOR_BROWSER;
    channels_attach(&peer->channels, caller->enet);
    start_stream(peer);
    return peer;
}

/* Its goodbye was lost. What we still resend to its slot would garble the new connection, as when a
 * player comes straight back to a zone. */
void peer_on_redial(Peer *peer) {
    if (peer->opened && peer->state == PEER_CLOSING) end_silently(peer);
}

void peer_abandon(Peer *peer, bool leaving) {
    /* Only a sealed goodbye can end a player. No disconnect follows it, because ENet would throw
     * away a packet that it reads together with one. */
    bool seals = leaving && peer->opened && channels_is_connected(&peer->channels);
    if (seals)
        peer_send_packet(peer, message_encode(&peer->transport->scratch, MESSAGE_LEAVE,
                                              freshet_none(), STRUCTS_AS_ARRAYS));
    /* Even a goodbye is more than an unproven address has paid for. */
    if (peer->outgoing || peer->proven) channels_say_goodbye(&peer->channels, seals);
    end_silently(peer);
}

void peer_destroy(Peer *peer) {
    handshake_free(peer);
    cipher_free(&peer->cipher);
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
    channels_want_flush(&peer->channels);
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
    if (still_dialing && dial(peer)) return false;
    return peer_end(peer, false, event);
}

void peer_on_heard(Peer *peer) {
    peer->heard_at = peer->transport->now;
    peer->channels.disowned = false;
}

Micros peer_silence(Peer *peer) {
    if (channels_take_ack(&peer->channels)) peer_on_heard(peer);
    return peer->transport->now - peer->heard_at;
}

/* A ping also draws the word of a restarted server that it does not know us. That word could be
 * forged or late, so it counts only together with silence. */
static bool is_silent(Peer *peer) {
    Micros silence = peer_silence(peer);
    if (silence >= (peer->outgoing ? CLIENT_PING_AFTER_SILENCE : PING_AFTER_SILENCE))
        channels_ping(&peer->channels);
    return silence >= (peer->channels.disowned ? DISOWNED_TIMEOUT : SILENCE_TIMEOUT);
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
    return in_state >= REDIAL_AFTER && !dial(peer);
}

bool peer_check_deadlines(Peer *peer, TransportEvent *event) {
    return is_overdue(peer) && peer_end(peer, false, event);
}

void peer_before_flush(Peer *peer) {
    if (!channels_is_connected(&peer->channels)) return;
    stream_pump(peer);
    if (peer->state == PEER_CLOSING && !peer_backlog_bytes(peer))
        channels_disconnect(&peer->channels);
}

bool peer_wants_flush(const Peer *peer) {
    return peer_waiting_bytes(peer) || peer->state == PEER_CLOSING;
}

size_t peer_lane(const Peer *peer) {
    return channels_lane(&peer->channels);
}

void peer_flush(Peer *peer) {
    channels_flush(&peer->channels);
}

void peer_send_packet(Peer *peer, Bytes packet) {
    assert(packet.size <= peer_packet_bytes_max(peer));
    uint8_t sealed[PACKET_BYTES_MAX];
    if (cipher_is_on(&peer->cipher))
        packet = (Bytes){sealed, cipher_seal_packet(&peer->cipher, packet, sealed)};
    channels_send_packet(&peer->channels, packet);
}

void peer_prefetch(const Peer *peer) {
    prefetch(peer, sizeof *peer);
}

void peer_prefetch_parts(const Peer *peer) {
    channels_prefetch(&peer->channels);
    cipher_prefetch(&peer->cipher);
}

size_t peer_packet_bytes_max(const Peer *peer) {
    return channels_payload_bytes_max(&peer->channels) -
           (cipher_is_on(&peer->cipher) ? SEALING_BYTES : 0);
}

size_t peer_packet_overhead_bytes(const Peer *peer) {
    return UDP_IP_HEADER_BYTES + ENET_HEADER_BYTES +
           (cipher_is_on(&peer->cipher) ? SEALING_BYTES : 0);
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

bool peer_is_for_browser(const Peer *peer) {
    return peer->for_browser;
}

Address peer_address(const Peer *peer) {
    return peer->address;
}
