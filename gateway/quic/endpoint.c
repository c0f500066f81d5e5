#include "gateway/quic/connection.h"

#include "support/log.h"
#include "support/random.h"

#include <unistd.h>

#define TOKEN_LIFETIME SECONDS(10)

enum {
    READS_PER_TURN_MAX = 256,
    READ_BYTES = 2048,
    PENDING_MAX = 1024,
    /* Those who are playing wait while a handshake is worked out. A client that is passed over
     * sends its first packet again. */
    HANDSHAKES_PER_SECOND = 250,
    HANDSHAKE_BURST = 32,
};

QuicEndpoint *quic_open(const QuicOptions *options, Address address, Failure *failure) {
    UdpSocket udp;
    if (!udp_socket_open(&udp, address, failure)) return NULL;
    QuicEndpoint *endpoint = NEW(QuicEndpoint);
    *endpoint = (QuicEndpoint){.options = *options,
                               .udp = udp,
                               .handshakes = rate_limit(HANDSHAKES_PER_SECOND, HANDSHAKE_BURST)};
    random_secret(endpoint->token_secret, sizeof endpoint->token_secret);
    return endpoint;
}

void quic_destroy(QuicEndpoint *endpoint) {
    while (endpoint->connections.count)
        connection_destroy(endpoint->connections.items[0].connection);
    close(endpoint->udp.fd);
    id_map_free(&endpoint->places);
    buffer_free(&endpoint->datagram);
    free(endpoint->connections.items);
    free(endpoint);
}

int quic_socket(const QuicEndpoint *endpoint) {
    return endpoint->udp.fd;
}

Address quic_address(const QuicEndpoint *endpoint) {
    return endpoint->udp.address;
}

QuicTotals quic_totals(const QuicEndpoint *endpoint) {
    return (QuicTotals){endpoint->connections.count, endpoint->expired_datagrams};
}

static Bytes token_of(const ngtcp2_pkt_hd *header) {
#if HAS_NGTCP2_1
    return (Bytes){header->token, header->tokenlen};
#else
    return (Bytes){header->token.base, header->token.len};
#endif
}

/* The answer is a tenth of the question's size, and we keep nothing. */
static void ask_to_retry(const QuicEndpoint *endpoint, const Arrival *arrival, Micros now) {
    const ngtcp2_pkt_hd *header = &arrival->header;
    const SocketAddress *remote = &arrival->path.remote;
    ngtcp2_cid id = {.datalen = CONNECTION_ID_BYTES};
    random_secret(id.data, id.datalen);
    uint8_t token[NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN], packet[QUIC_PACKET_BYTES_MAX];
    ngtcp2_ssize size = ngtcp2_crypto_generate_retry_token(
        token, endpoint->token_secret, sizeof endpoint->token_secret, header->version, &remote->any,
        remote->size_bytes, &id, &header->dcid, to_timestamp(now));
    if (size > 0)
        size = ngtcp2_crypto_write_retry(packet, sizeof packet, header->version, &header->scid, &id,
                                         &header->dcid, token, (size_t)size);
    if (size > 0) udp_socket_send(&endpoint->udp, (Bytes){packet, (size_t)size}, &arrival->path);
}

static bool has_proven_address(const QuicEndpoint *endpoint, Arrival *arrival, Micros now) {
    const SocketAddress *remote = &arrival->path.remote;
    Bytes token = token_of(&arrival->header);
    return token.size && arrival->header.dcid.datalen == CONNECTION_ID_BYTES &&
           !ngtcp2_crypto_verify_retry_token(&arrival->original_id, token.data, token.size,
                                             endpoint->token_secret, sizeof endpoint->token_secret,
                                             arrival->header.version, &remote->any,
                                             remote->size_bytes, &arrival->header.dcid,
                                             to_timestamp(TOKEN_LIFETIME), to_timestamp(now));
}

static QuicConnection *admit(QuicEndpoint *endpoint, Bytes packet, const UdpPath *path,
                             Credentials *credentials, Micros now) {
    Arrival arrival = {.path = *path};
    if (!credentials || ngtcp2_accept(&arrival.header, packet.data, packet.size) ||
        arrival.header.version != NGTCP2_PROTO_VER_V1)
        return NULL;
    if (!has_proven_address(endpoint, &arrival, now)) {
        ask_to_retry(endpoint, &arrival, now);
        return NULL;
    }
    /* An address's own limits come first, so that it cannot use up everybody's handshakes. */
    Ip ip = address_from_socket(&path->remote).ip;
    Claim socket = {0};
    Refusal refusal = quotas_claim_socket(endpoint->options.quotas, ip, &socket, now);
    if (!refusal &&
        (endpoint->pending_count == PENDING_MAX || !rate_limit_take(&endpoint->handshakes, now)))
        refusal = REFUSAL_HANDSHAKES;
    if (refusal) {
        claim_release(&socket);
        refusals_note(endpoint->options.refusals, refusal, ip);
        return NULL;
    }
    QuicConnection *connection = connection_create(endpoint, &arrival, credentials, now);
    connection->socket = socket;
    return connection;
}

static void on_packet(QuicEndpoint *endpoint, Bytes packet, UdpPath *path, Credentials *credentials,
                      Micros now) {
    ngtcp2_version_cid ids;
    if (ngtcp2_pkt_decode_version_cid(&ids, packet.data, packet.size, CONNECTION_ID_BYTES)) return;
    uint32_t place;
    bool is_known = ids.dcidlen == CONNECTION_ID_BYTES &&
                    id_map_find(&endpoint->places, connection_id_key(ids.dcid), &place);
    QuicConnection *connection = is_known ? endpoint->connections.items[place].connection
                                          : admit(endpoint, packet, path, credentials, now);
    if (connection) connection_read(connection, packet, path, now);
}

void quic_read(QuicEndpoint *endpoint, Credentials *credentials, Micros now) {
    uint8_t packet[READ_BYTES];
    for (int reads = 0; reads < READS_PER_TURN_MAX; reads++) {
        UdpPath path;
        ssize_t size = udp_socket_receive(&endpoint->udp, packet, sizeof packet, &path);
        if (size < 0) return;
        if (size) on_packet(endpoint, (Bytes){packet, (size_t)size}, &path, credentials, now);
    }
}

static void end(QuicConnection *connection, Micros now) {
    const QuicHandlers *handlers = &connection->endpoint->options.handlers;
    void *owner = connection->owner;
    if (connection->error)
        log_debug("QUIC with %s: %s", ip_text(connection->ip).text,
                  ngtcp2_strerror(connection->error));
    connection_send_close(connection, now);
    connection_destroy(connection);
    if (owner) handlers->on_closed(owner, now);
}

void quic_update(QuicEndpoint *endpoint, Micros now) {
    /* Backwards, because ending removes the connection. */
    for (size_t i = endpoint->connections.count; i-- > 0;) {
        if (now < endpoint->connections.items[i].update_at) continue;
        QuicConnection *connection = endpoint->connections.items[i].connection;
        bool is_late = now >= connection->request_deadline;
        if (is_late && connection->streams[SEND_RESPONSE].id == NO_STREAM)
            refusals_note(endpoint->options.refusals, REFUSAL_SLOW_REQUEST, connection->ip);
        if (is_late || (connection->has_session && liveness_is_lost(&connection->liveness, now)))
            connection_fail(connection, 0);
        if (!connection->is_closing) connection_update(connection, now);
        if (connection->is_closing) end(connection, now);
    }
}
