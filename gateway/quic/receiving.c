#include "gateway/quic/connection.h"

#include <assert.h>

#define REFUSAL_WAIT SECONDS(1) /* For the response to get through. */

static const QuicHandlers *handlers_of(const QuicConnection *connection) {
    return &connection->endpoint->options.handlers;
}

#if HAS_NGTCP2_1
#define ngtcp2_crypto_level ngtcp2_encryption_level
#endif

/* ngtcp2's own answer lags until the end of the packet. */
static bool is_tls_finished(gnutls_session_t tls) {
    char *description = gnutls_session_get_desc(tls);
    bool is_finished = description;
    gnutls_free(description);
    return is_finished;
}

/* A client has no TLS left to send after the handshake. GnuTLS would obey a KeyUpdate, which QUIC
 * forbids, and ngtcp2 aborts when it is given the new keys. */
static int on_tls_bytes(ngtcp2_conn *ngtcp2, ngtcp2_crypto_level level, uint64_t offset,
                        const uint8_t *bytes, size_t size, void *data) {
    if (is_tls_finished(((QuicConnection *)data)->tls)) return NGTCP2_ERR_PROTO;
    return ngtcp2_crypto_recv_crypto_data_cb(ngtcp2, level, offset, bytes, size, data);
}

static int on_handshake_completed(ngtcp2_conn *ngtcp2, void *data) {
    SendStream *control = &((QuicConnection *)data)->streams[SEND_CONTROL];
    if (ngtcp2_conn_open_uni_stream(ngtcp2, &control->id, NULL)) return NGTCP2_ERR_CALLBACK_FAILURE;
    send_stream_write(control, HTTP3_CONTROL_PREFACE);
    return 0;
}

static bool on_request(QuicConnection *connection, int64_t id, const Http3Request *request) {
    QuicEndpoint *endpoint = connection->endpoint;
    SendStream *response = &connection->streams[SEND_RESPONSE];
    if (response->id != NO_STREAM) return false;
    response->id = id;
    if (request->is_webtransport)
        connection->owner =
            handlers_of(connection)->on_request(endpoint->options.context, connection, request);
    send_stream_write(response, connection->owner ? HTTP3_RESPONSE_OK : HTTP3_RESPONSE_FORBIDDEN);
    if (!connection->owner) {
        connection->request_deadline =
            MIN(connection->request_deadline, connection->now + REFUSAL_WAIT);
        return true;
    }
    connection->has_session = true;
    endpoint->pending_count--;
    Micros round_trip = (Micros)(ngtcp2_conn_get_pto(connection->ngtcp2) / NGTCP2_MICROSECONDS);
    connection->liveness = liveness_start(round_trip, connection->now);
    return true;
}

static void on_session_bytes(QuicConnection *connection, Bytes bytes) {
    connection->withheld_bytes += bytes.size;
    handlers_of(connection)->on_stream(connection->owner, bytes, connection->now);
}

static bool on_head_bytes(QuicConnection *connection, int64_t id, Bytes bytes) {
    assert(id / 4 < CLIENT_STREAMS);
    Buffer *so_far = &connection->heads[id / 4];
    buffer_append(so_far, bytes.data, bytes.size);
    Http3Head head = http3_read_head(buffer_bytes(so_far));
    if (head.type == HTTP3_HEAD_INCOMPLETE) return true;
    bool is_sound = head.type == HTTP3_HEAD_REQUEST && on_request(connection, id, &head.request);
    if (head.type == HTTP3_HEAD_SESSION_STREAM && connection->owner &&
        head.session_id == (uint64_t)connection->streams[SEND_RESPONSE].id) {
        is_sound = true;
        connection->streams[SEND_SESSION].id = id;
        connection->request_deadline = NEVER;
        on_session_bytes(connection,
                         (Bytes){so_far->data + head.size_bytes, so_far->size - head.size_bytes});
    }
    buffer_free(so_far);
    return is_sound;
}

/* Only the session's stream is ever allowed more bytes, which bounds the others. */
static int on_stream_bytes(ngtcp2_conn *ngtcp2, uint32_t flags, int64_t id, uint64_t offset,
                           const uint8_t *bytes, size_t size, void *data, void *stream_data) {
    (void)ngtcp2, (void)offset, (void)stream_data;
    QuicConnection *connection = data;
    connection->wants_flush = true;
    if (connection->is_closing || !ngtcp2_is_bidi_stream(id)) return 0;
    if (id == connection->streams[SEND_SESSION].id)
        on_session_bytes(connection, (Bytes){bytes, size});
    else if (id != connection->streams[SEND_RESPONSE].id &&
             !on_head_bytes(connection, id, (Bytes){bytes, size}))
        connection_fail(connection, NGTCP2_ERR_PROTO);
    if (flags & NGTCP2_STREAM_DATA_FLAG_FIN) connection_fail(connection, 0);
    return 0;
}

static int on_stream_reset(ngtcp2_conn *ngtcp2, int64_t id, uint64_t final_size, uint64_t code,
                           void *connection, void *stream_data) {
    (void)ngtcp2, (void)final_size, (void)code, (void)stream_data;
    if (ngtcp2_is_bidi_stream(id)) connection_fail(connection, 0);
    return 0;
}

static int on_stream_acknowledged(ngtcp2_conn *ngtcp2, int64_t id, uint64_t offset, uint64_t size,
                                  void *data, void *stream_data) {
    (void)ngtcp2, (void)offset, (void)stream_data;
    QuicConnection *connection = data;
    for (size_t i = 0; i < SEND_STREAM_COUNT; i++)
        if (connection->streams[i].id == id)
            send_stream_on_acknowledged(&connection->streams[i], size);
    return 0;
}

static int on_datagram(ngtcp2_conn *ngtcp2, uint32_t flags, const uint8_t *bytes, size_t size,
                       void *data) {
    (void)ngtcp2, (void)flags;
    QuicConnection *connection = data;
    uint64_t session_id = (uint64_t)connection->streams[SEND_RESPONSE].id;
    Bytes payload;
    if (connection->owner && http3_read_datagram((Bytes){bytes, size}, session_id, &payload))
        handlers_of(connection)->on_datagram(connection->owner, payload, connection->now);
    return 0;
}

static int on_datagram_acknowledged(ngtcp2_conn *ngtcp2, uint64_t id, void *data) {
    (void)ngtcp2, (void)id;
    QuicConnection *connection = data;
    liveness_on_acknowledged(&connection->liveness, connection->now);
    return 0;
}

void receiving_set_callbacks(ngtcp2_callbacks *callbacks) {
    callbacks->recv_crypto_data = on_tls_bytes;
    callbacks->handshake_completed = on_handshake_completed;
    callbacks->recv_stream_data = on_stream_bytes;
    callbacks->stream_reset = on_stream_reset;
    callbacks->acked_stream_data_offset = on_stream_acknowledged;
    callbacks->recv_datagram = on_datagram;
    callbacks->ack_datagram = on_datagram_acknowledged;
}

void connection_read(QuicConnection *connection, Bytes packet, UdpPath *path, Micros now) {
    if (connection->is_closing) return;
    connection->now = now;
    ngtcp2_path view = path_view(path);
    int error = ngtcp2_conn_read_pkt(connection->ngtcp2, &view, NULL, packet.data, packet.size,
                                     to_timestamp(now));
    if (error) connection_fail(connection, error);
    if (connection->owner) handlers_of(connection)->on_progress(connection->owner, now);
    quic_flush(connection, now);
}

void quic_resume_stream(QuicConnection *connection) {
    if (!connection->withheld_bytes) return;
    ngtcp2_conn_extend_max_stream_offset(connection->ngtcp2, connection->streams[SEND_SESSION].id,
                                         connection->withheld_bytes);
    ngtcp2_conn_extend_max_offset(connection->ngtcp2, connection->withheld_bytes);
    connection->withheld_bytes = 0;
    connection->wants_flush = true;
}
