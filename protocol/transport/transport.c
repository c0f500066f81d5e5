/* Polling: turning the adapter's events into ours. */
#include "protocol/transport/internal.h"

#define SWEEP_INTERVAL MILLIS(250)

enum {
    READS_PER_POLL_MAX = 32, /* A flood must not keep the caller from its tick. */
    /* A TLS handshake costs as much as serving a hundred players for a tick. */
    TLS_HANDSHAKES_PER_SECOND = 1000,
    TLS_HANDSHAKES_AT_ONCE = 16,
    PEER_DATA_PREFETCHED_BYTES = 10 * CACHE_LINE_BYTES,
    AWAITING_TLS_BYTES_MAX = 16 * 1024,
};

static const AdapterCalls CALLS = {.admits = handshake_admits,
                                   .on_redial = peer_on_redial,
                                   .before_flush = peer_before_flush,
                                   .wants_flush = peer_wants_flush,
                                   .resend_after_ms = resend_after_ms,
                                   .on_resent = stream_on_resent,
                                   .on_piece_done = stream_on_piece_done};

Transport *transport_open(const TransportOptions *options, Micros now, Failure *failure) {
    Transport *transport = NEW(Transport);
    *transport =
        (Transport){.options = *options,
                    .tls_limit = rate_limit(TLS_HANDSHAKES_PER_SECOND, TLS_HANDSHAKES_AT_ONCE),
                    .now = now,
                    .next_sweep = now + SWEEP_INTERVAL};
    transport->adapter = adapter_open(&(AdapterOptions){.listen = options->listen,
                                                        .peers_max = options->peers_max,
                                                        .lanes = options->lanes,
                                                        .io = options->io,
                                                        .calls = &CALLS,
                                                        .transport = transport,
                                                        .now = &transport->now},
                                      failure);
    if (transport->adapter) return transport;
    free(transport);
    return NULL;
}

void transport_close(Transport *transport) {
    if (!transport) return;
    for (size_t i = 0; i < transport->peers.count; i++) {
        peer_abandon(transport->peers.items[i], false);
        peer_destroy(transport->peers.items[i]);
    }
    adapter_close(transport->adapter);
    decoder_free(&transport->decoder);
    buffer_free(&transport->scratch);
    free(transport->peers.items);
    free(transport->awaiting_tls.items);
    free(transport);
}

/* ENet tells connections from one socket apart by the server's slot. After a restart the server
 * hands out slots that older peers of ours still write to, which would garble the new connections.
 */
static bool end_predecessor(const Peer *peer, TransportEvent *event) {
    const Transport *transport = peer->transport;
    for (size_t i = 0; peer->outgoing && i < transport->peers.count; i++) {
        Peer *other = transport->peers.items[i];
        if (other == peer || other->state == PEER_DIALING ||
            !channels_shares_remote_slot(&other->channels, &peer->channels) ||
            !address_equal(other->address, peer->address))
            continue;
        channels_drop(&other->channels); /* Its goodbye would end the new one. */
        return peer_on_disconnect(other, event);
    }
    return false;
}

static bool on_connect(Transport *transport, const AdapterEvent *news, TransportEvent *event) {
    Peer *peer = news->peer ? news->peer : peer_accept(transport, news);
    handshake_start(peer);
    if (peer->hasty && peer->outgoing) peer_pay_for_challenge(peer);
    return end_predecessor(peer, event);
}

static bool on_piece(Peer *peer, const AdapterEvent *piece, TransportEvent *event) {
    Bytes bytes = {piece->data, piece->size_bytes};
    /* ENet has acknowledged it, so the genuine piece will never come. Only a resume mends that. */
    if (cipher_is_on(&peer->cipher) &&
        !cipher_open_piece(&peer->cipher, piece->data, piece->size_bytes, &bytes))
        return peer_end(peer, false, event);
    peer_on_heard(peer);
    stream_receive(&peer->stream, bytes);
    if (peer->awaits_tls && peer->stream.received.size > AWAITING_TLS_BYTES_MAX)
        return peer_end(peer, false, event);
    peer->transport->reading = peer;
    return false;
}

static bool on_packet(Peer *peer, const AdapterEvent *packet, TransportEvent *event) {
    Bytes bytes = {packet->data, packet->size_bytes};
    cipher_prefetch(&peer->cipher);
    prefetch(peer->data, PEER_DATA_PREFETCHED_BYTES); /* It comes in while we decrypt. */
    if (peer->state != PEER_OPEN ||
        (cipher_is_on(&peer->cipher) &&
         !cipher_open_packet(&peer->cipher, packet->data, packet->size_bytes, &bytes)))
        return false;
    if (!peer->outgoing && message_peek(bytes) == MESSAGE_LEAVE) return peer_end(peer, true, event);
    peer_on_heard(peer);
    *event = (TransportEvent){.type = TRANSPORT_PACKET, .peer = peer, .bytes = bytes};
    return true;
}

static bool on_news(Transport *transport, const AdapterEvent *news, TransportEvent *event) {
    if (news->type == ADAPTER_CONNECTED) return on_connect(transport, news, event);
    if (news->type == ADAPTER_DISCONNECTED) return peer_on_disconnect(news->peer, event);
    if (news->peer->state == PEER_CLOSING) return false;
    return (news->type == ADAPTER_PIECE ? on_piece : on_packet)(news->peer, news, event);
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
    adapter_sweep(transport->adapter);
    transport->sweep_cursor = 0;
    transport->next_sweep = transport->now + SWEEP_INTERVAL;
    return false;
}

bool transport_poll(Transport *transport, Micros now, TransportEvent *event) {
    transport->now = now;
    for (;;) {
        AdapterEvent news;
        if (next_message(transport, event)) return true;
        if (adapter_next_event(transport->adapter, &news)) {
            if (on_news(transport, &news, event)) return true;
        } else if (!transport->drained) {
            transport->drained =
                !adapter_read(transport->adapter) || ++transport->reads >= READS_PER_POLL_MAX;
        } else if (handshake_next_verdict(transport, event)) {
            return true;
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

void transport_flush(Transport *transport, Micros now) {
    transport->now = now;
    adapter_flush(transport->adapter);
}

void transport_send_batch(Transport *transport, size_t lane) {
    adapter_send_batch(transport->adapter, lane);
}

void transport_set_certificate(Transport *transport, const Certificate *certificate) {
    transport->options.certificate = certificate;
}

void transport_set_trust(Transport *transport, Trust *trust) {
    transport->options.trust = trust;
}

int transport_socket(const Transport *transport) {
    return adapter_descriptor(transport->adapter);
}

bool transport_is_hooked(const Transport *transport) {
    return adapter_is_hooked(transport->adapter);
}

Address transport_address(const Transport *transport) {
    return adapter_address(transport->adapter);
}

size_t transport_receive_buffer_bytes(const Transport *transport) {
    int size_bytes = 0;
    getsockopt(transport_socket(transport), SOL_SOCKET, SO_RCVBUF, (void *)&size_bytes,
               &(socklen_t){sizeof size_bytes});
    return size_bytes;
}

TransportTotals transport_totals(Transport *transport) {
    return adapter_totals(transport->adapter);
}

size_t transport_peer_count(const Transport *transport) {
    size_t count = 0;
    for (size_t i = 0; i < transport->peers.count; i++)
        count += transport->peers.items[i]->state != PEER_DEAD;
    return count;
}
