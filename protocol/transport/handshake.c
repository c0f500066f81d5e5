/* The messages that open and close a connection.
 *
 *     server   challenge                 tls                  (sealed from here on)
 *     client               echo, tls              tls, (sealed from here on)
 *
 * A completed ENet connect does not prove that the client is at its address; the echo does.
 */
#include "protocol/transport/internal.h"

#include "support/random.h"

#include <string.h>

enum {
    FEATURE_ENCRYPTION = 1,
    HANDSHAKES_MAX = 1024,
    HANDSHAKES_PER_ADDRESS_MAX = 32,
    NONCE_BYTES_MAX = 64,
    TLS_MESSAGE_BYTES_MAX = 8 * 1024
};

typedef struct Greeting {
    uint32_t version, features;
    Bytes nonce;
} Greeting;

static bool read_greeting(Message *message, MessageType type, Greeting *greeting) {
    greeting->version = take_u32(&message->items);
    greeting->features = take_u32(&message->items);
    greeting->nonce = take_bytes(&message->items);
    return message->type == type && !message->items.failed &&
           greeting->nonce.size <= NONCE_BYTES_MAX;
}

/* The keys depend on both greetings, so altering one in flight only breaks the connection. */
static void remember(Peer *peer, Bytes greeting) {
    buffer_append(&peer->greetings, greeting.data, greeting.size);
}

static void send_greeting(Peer *peer, MessageType type, bool encrypts, Bytes nonce) {
    Bytes greeting = MESSAGE(&peer->transport->scratch, type, freshet_int(PROTOCOL_VERSION),
                             freshet_int(encrypts ? FEATURE_ENCRYPTION : 0),
                             freshet_bytes(nonce.data, nonce.size));
    remember(peer, greeting);
    peer_send_message(peer, greeting);
}

void transport_exempt(Transport *transport, Address address) {
    if (!transport_is_exempt(transport, address.ip))
        transport->exempt_ips[transport->exemptions_made++ % EXEMPT_ADDRESSES_MAX] = address.ip;
}

bool transport_is_exempt(const Transport *transport, Ip ip) {
    for (size_t i = 0; i < MIN(transport->exemptions_made, EXEMPT_ADDRESSES_MAX); i++)
        if (ip_equal(transport->exempt_ips[i], ip)) return true;
    return false;
}

bool handshake_admits(const Transport *transport, Ip ip, size_t unopened, size_t unopened_at_ip) {
    return unopened < HANDSHAKES_MAX &&
           (unopened_at_ip < HANDSHAKES_PER_ADDRESS_MAX || transport_is_exempt(transport, ip) ||
            (!transport->options.limits_loopback && ip_is_loopback(ip)));
}

void handshake_start(Peer *peer) {
    peer->answered = true;
    peer_enter(peer, PEER_PROVING);
    if (peer->outgoing) return;
    random_secret(peer->nonce, NONCE_BYTES);
    send_greeting(peer, MESSAGE_CHALLENGE, peer->transport->options.certificate,
                  (Bytes){peer->nonce, NONCE_BYTES});
}

static void await_tls(Peer *peer) {
    peer->awaits_tls = true;
    ARRAY_PUSH(peer->transport->awaiting_tls, peer);
}

static void stop_awaiting_tls(Peer *peer) {
    Transport *transport = peer->transport;
    Peer **awaiting = transport->awaiting_tls.items;
    size_t at = 0;
    while (awaiting[at] != peer) at++;
    memmove(awaiting + at, awaiting + at + 1,
            (--transport->awaiting_tls.count - at) * sizeof(Peer *));
    peer->awaits_tls = false;
}

/* A crowd that arrives at once takes turns, so that it cannot stall those who are playing. */
Peer *handshake_next_turn(Transport *transport) {
    if (!transport->awaiting_tls.count || transport->awaiting_tls.items[0]->check ||
        !rate_limit_take(&transport->tls_limit, transport->now))
        return NULL;
    Peer *peer = transport->awaiting_tls.items[0];
    stop_awaiting_tls(peer);
    peer->tls = tls_accept(transport->options.certificate);
    return peer;
}

void handshake_free(Peer *peer) {
    if (peer->awaits_tls) stop_awaiting_tls(peer);
    tls_destroy(peer->tls);
    peer->tls = NULL;
    trust_check_release(peer->check);
    peer->check = NULL;
    buffer_free(&peer->last_flight);
    buffer_free(&peer->greetings);
}

static bool open_peer(Peer *peer, TransportEvent *event) {
    handshake_free(peer);
    peer->opened = true;
    peer_enter(peer, PEER_OPEN);
    *event = (TransportEvent){.type = TRANSPORT_CONNECTED, .peer = peer};
    return true;
}

/* A server tells the client, and a client tells its caller. */
static bool give_up(Peer *peer, const char *code, const char *text, TransportEvent *event) {
    if (!peer->outgoing) {
        peer_close(peer, code, text);
        return false;
    }
    peer_discard_backlog(peer);
    peer_close(peer, NULL, NULL);
    *event = (TransportEvent){.type = TRANSPORT_CLOSED, .peer = peer, .code = code, .text = text};
    return true;
}

static void send_tls(Peer *peer, Bytes bytes) {
    for (size_t at = 0; at < bytes.size; at += TLS_MESSAGE_BYTES_MAX)
        peer_send_message(
            peer,
            MESSAGE(&peer->transport->scratch, MESSAGE_TLS,
                    freshet_bytes(bytes.data + at, MIN(bytes.size - at, TLS_MESSAGE_BYTES_MAX))));
}

static bool finish_tls(Peer *peer, TransportEvent *event) {
    Failure *failure = &peer->transport->close_text;
    if (peer->check && !trust_check_conclude(peer->check, failure))
        return give_up(peer, CODE_UNTRUSTED, failure->text, event);
    send_tls(peer, buffer_bytes(&peer->last_flight));
    tls_start_cipher(peer->tls, buffer_bytes(&peer->greetings), &peer->cipher);
    stream_seal_from_here(&peer->stream);
    return open_peer(peer, event);
}

static bool advance_tls(Peer *peer, Bytes received, TransportEvent *event) {
    Transport *transport = peer->transport;
    Failure *failure = &transport->close_text;
    peer->last_flight.size = 0;
    TlsProgress progress = tls_advance(peer->tls, received, &peer->last_flight, failure);
    if (progress == TLS_FAILED) return give_up(peer, CODE_UNTRUSTED, failure->text, event);
    if (progress == TLS_WAITING) {
        send_tls(peer, buffer_bytes(&peer->last_flight));
        return false;
    }
    if (peer->outgoing)
        peer->check =
            tls_check_server(peer->tls, peer->trust ? peer->trust : transport->options.trust);
    if (!peer->check || trust_check_is_done(peer->check)) return finish_tls(peer, event);
    await_tls(peer);
    return false;
}

/* One worker makes a transport's checks, so they end in order. */
bool handshake_next_verdict(Transport *transport, TransportEvent *event) {
    Peer *peer = transport->awaiting_tls.count ? transport->awaiting_tls.items[0] : NULL;
    if (!peer || !peer->check || !trust_check_is_done(peer->check)) return false;
    stop_awaiting_tls(peer);
    if (peer->state != PEER_SECURING) return false;
    transport->reading = peer;
    return finish_tls(peer, event);
}

static bool start_tls(Peer *peer, TransportEvent *event) {
    peer->tls = tls_connect();
    peer_enter(peer, PEER_SECURING);
    return advance_tls(peer, (Bytes){0}, event);
}

static bool accepts_plaintext(const Peer *peer) {
    return peer->transport->options.plaintext_from_anywhere || ip_is_loopback(peer->address.ip);
}

static void describe_versions(Failure *reason, uint32_t client, uint32_t server) {
    failure_set(reason, "The client speaks protocol version %u and the server version %u", client,
                server);
}

static bool on_echo(Peer *peer, Message *message, TransportEvent *event) {
    const Certificate *certificate = peer->transport->options.certificate;
    Greeting echo;
    if (!read_greeting(message, MESSAGE_ECHO, &echo) || echo.nonce.size != NONCE_BYTES ||
        memcmp(echo.nonce.data, peer->nonce, NONCE_BYTES) != 0) {
        peer_abandon(peer, false); /* A reason would go to an address that is still unproven. */
        return false;
    }
    peer->proven = true;
    if (echo.version != PROTOCOL_VERSION) {
        Failure reason;
        describe_versions(&reason, echo.version, PROTOCOL_VERSION);
        peer_close(peer, CODE_VERSION, reason.text);
        return false;
    }
    if (certificate && echo.features & FEATURE_ENCRYPTION) {
        peer_enter(peer, PEER_SECURING);
        await_tls(peer);
        return false;
    }
    if (accepts_plaintext(peer)) return open_peer(peer, event);
    return give_up(peer, CODE_UNTRUSTED, "This server takes plaintext only from loopback", event);
}

static bool on_challenge(Peer *peer, Message *message, TransportEvent *event) {
    bool encrypts = peer->transport->options.trust;
    Greeting challenge;
    if (!read_greeting(message, MESSAGE_CHALLENGE, &challenge))
        return give_up(peer, CODE_PROTOCOL, "That is not a Freshet server", event);
    if (challenge.version < PROTOCOL_VERSION) {
        Failure *reason = &peer->transport->close_text;
        describe_versions(reason, PROTOCOL_VERSION, challenge.version);
        return give_up(peer, CODE_VERSION, reason->text, event);
    }
    if (encrypts && !(challenge.features & FEATURE_ENCRYPTION))
        return give_up(peer, CODE_UNTRUSTED, "The server offers no encryption", event);
    send_greeting(peer, MESSAGE_ECHO, encrypts, challenge.nonce);
    return encrypts ? start_tls(peer, event) : open_peer(peer, event);
}

bool handshake_on_message(Peer *peer, Bytes bytes, TransportEvent *event) {
    if (peer->state == PEER_OPEN && !(peer->outgoing && message_peek(bytes) == MESSAGE_CLOSE)) {
        *event = (TransportEvent){.type = TRANSPORT_MESSAGE, .peer = peer, .bytes = bytes};
        return true;
    }
    /* One that cannot be decoded has no items, and fails the checks that follow. */
    Message message;
    message_decode(&peer->transport->decoder, bytes, &message, &(Failure){0});
    if (peer->outgoing && message.type == MESSAGE_CLOSE) {
        const char *code = take_string(&message.items);
        return give_up(peer, code, take_string(&message.items), event);
    }
    if (peer->state == PEER_PROVING) {
        remember(peer, bytes);
        return (peer->outgoing ? on_challenge : on_echo)(peer, &message, event);
    }
    Bytes records = take_bytes(&message.items);
    if (message.type == MESSAGE_TLS && records.size) return advance_tls(peer, records, event);
    return give_up(peer, CODE_PROTOCOL, "Finish the TLS handshake first", event);
}
