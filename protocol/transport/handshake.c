/* The messages that open and close a connection. A completed ENet connect does not prove that the
 * client is at its address; the echo of a random challenge does. */
#include "protocol/transport/internal.h"

#include "support/random.h"

#include <string.h>

enum {
    FEATURES = 0
};

static void send_greeting(Peer *peer, MessageType type, Bytes nonce) {
    peer_send_message(peer, MESSAGE(&peer->transport->scratch, type, freshet_int(PROTOCOL_VERSION),
                                    freshet_int(FEATURES), freshet_bytes(nonce.data, nonce.size)));
}

void handshake_start(Peer *peer) {
    peer->answered = true;
    peer_enter(peer, PEER_PROVING);
    if (peer->outgoing) return;
    random_secret(peer->nonce, NONCE_BYTES);
    send_greeting(peer, MESSAGE_CHALLENGE, (Bytes){peer->nonce, NONCE_BYTES});
}

static bool open_peer(Peer *peer, TransportEvent *event) {
    peer->proven = true;
    peer_enter(peer, PEER_OPEN);
    *event = (TransportEvent){.type = TRANSPORT_CONNECTED, .peer = peer};
    return true;
}

static bool report_close(Peer *peer, const char *code, const char *text, TransportEvent *event) {
    peer_discard_backlog(peer);
    peer_close(peer, NULL, NULL);
    *event = (TransportEvent){.type = TRANSPORT_CLOSED, .peer = peer, .code = code, .text = text};
    return true;
}

static bool on_echo(Peer *peer, Message *message, TransportEvent *event) {
    uint32_t version = take_u32(&message->items);
    take_value(&message->items); /* Features. */
    Bytes nonce = take_bytes(&message->items);
    if (message->type != MESSAGE_ECHO || nonce.size != NONCE_BYTES ||
        memcmp(nonce.data, peer->nonce, NONCE_BYTES) != 0) {
        peer_close(peer, CODE_PROTOCOL, "Echo the challenge first");
        return false;
    }
    if (version == PROTOCOL_VERSION) return open_peer(peer, event);
    Failure reason;
    failure_set(&reason, "The client speaks protocol version %u and this server version %d",
                version, PROTOCOL_VERSION);
    peer_close(peer, CODE_VERSION, reason.text);
    return false;
}

static bool on_challenge(Peer *peer, Message *message, TransportEvent *event) {
    uint32_t version = take_u32(&message->items);
    take_value(&message->items); /* Features. */
    Bytes nonce = take_bytes(&message->items);
    if (message->type != MESSAGE_CHALLENGE || message->items.failed)
        return report_close(peer, CODE_PROTOCOL, "That is not a Freshet server", event);
    if (version < PROTOCOL_VERSION)
        return report_close(peer, CODE_VERSION, "The server's protocol is too old", event);
    send_greeting(peer, MESSAGE_ECHO, nonce);
    return open_peer(peer, event);
}

bool handshake_on_message(Peer *peer, Bytes bytes, TransportEvent *event) {
    if (peer->state == PEER_OPEN && !(peer->outgoing && message_peek(bytes) == MESSAGE_CLOSE)) {
        *event = (TransportEvent){.type = TRANSPORT_MESSAGE, .peer = peer, .bytes = bytes};
        return true;
    }
    /* One that cannot be decoded has no items, and fails the checks that follow. */
    Message message;
    message_decode(&peer->transport->decoder, bytes, &message, &(Failure){0});
    if (!peer->outgoing) return on_echo(peer, &message, event);
    if (message.type != MESSAGE_CLOSE) return on_challenge(peer, &message, event);
    const char *code = take_string(&message.items);
    return report_close(peer, code, take_string(&message.items), event);
}
