/* ngtcp2 is never told when packets left, which leaves its own pacing off. */
#include "gateway/quic/connection.h"

#include <string.h>

/* State that has waited for a whole turn has a successor. */
#define DATAGRAM_WAIT_MAX MILLIS(50)

enum {
    DATAGRAMS_MAX = 64,
    PACKET_OVERHEAD_BYTES_MAX = 44, /* The header with the longest id, the frame's, and the tag. */
    HELD_BYTES_MAX = 256 * 1024,
};

/* A packet while ngtcp2 fills it. */
typedef struct Packet {
    UdpPath path;
    ngtcp2_path path_view;
    uint8_t bytes[QUIC_PACKET_BYTES_MAX];
    ngtcp2_tstamp timestamp;
    bool is_blocked[SEND_STREAM_COUNT];
} Packet;

static void start_packet(Packet *packet, Micros now) {
    packet->path = (UdpPath){0}; /* ngtcp2 fills it in. */
    memset(packet->is_blocked, 0, sizeof packet->is_blocked);
    packet->path_view = path_view(&packet->path);
    packet->timestamp = to_timestamp(now);
}

static void send_packet(const QuicConnection *connection, Packet *packet, ngtcp2_ssize size) {
    packet->path.local.size_bytes = packet->path_view.local.addrlen;
    packet->path.remote.size_bytes = packet->path_view.remote.addrlen;
    udp_socket_send(&connection->endpoint->udp, (Bytes){packet->bytes, (size_t)size},
                    &packet->path);
}

bool quic_stream_has_room(const QuicConnection *connection) {
    return connection->streams[SEND_SESSION].held_bytes < HELD_BYTES_MAX;
}

void quic_write_stream(QuicConnection *connection, Bytes bytes) {
    send_stream_write(&connection->streams[SEND_SESSION], bytes);
}

static void drop_oldest_datagram(QuicConnection *connection) {
    queue_pop(&connection->datagrams);
    connection->endpoint->expired_datagrams++;
}

static void drop_stale_datagrams(QuicConnection *connection, Micros now) {
    while (connection->datagrams.count) {
        Micros written_at;
        memcpy(&written_at, queue_front(&connection->datagrams).data, sizeof written_at);
        if (now - written_at < DATAGRAM_WAIT_MAX) return;
        drop_oldest_datagram(connection);
    }
}

void quic_write_datagram(QuicConnection *connection, uint8_t tag, Bytes bytes, Micros now) {
    Buffer *item = &connection->endpoint->datagram;
    item->size = 0;
    buffer_append(item, &now, sizeof now);
    /* The request's stream is one of the first two, so this number takes one byte. */
    *buffer_extend(item, 1) = (uint8_t)(connection->streams[SEND_RESPONSE].id / 4);
    *buffer_extend(item, 1) = tag;
    buffer_append(item, bytes.data, bytes.size);
    if (item->size - sizeof now > QUIC_PACKET_BYTES_MAX - PACKET_OVERHEAD_BYTES_MAX) return;
    if (connection->datagrams.count == DATAGRAMS_MAX) drop_oldest_datagram(connection);
    queue_push(&connection->datagrams, buffer_bytes(item));
    liveness_on_sent(&connection->liveness, now);
}

static ngtcp2_ssize add_datagram(QuicConnection *connection, Packet *packet) {
    Bytes item = queue_front(&connection->datagrams);
    const ngtcp2_vec payload = {(uint8_t *)item.data + sizeof(Micros), item.size - sizeof(Micros)};
    int is_taken = false;
    ngtcp2_ssize size = ngtcp2_conn_writev_datagram(
        connection->ngtcp2, &packet->path_view, NULL, packet->bytes, sizeof packet->bytes,
        &is_taken, NGTCP2_WRITE_DATAGRAM_FLAG_MORE, 0, &payload, 1, packet->timestamp);
    if (is_taken) {
        queue_pop(&connection->datagrams);
        connection->is_datagrams_turn = false;
    }
    return size;
}

static ngtcp2_ssize add_stream(QuicConnection *connection, Packet *packet, SendStreamName name) {
    SendStream *stream = &connection->streams[name];
    Bytes unsent = send_stream_unsent(stream);
    ngtcp2_ssize taken_bytes = 0;
    ngtcp2_ssize size =
        ngtcp2_conn_write_stream(connection->ngtcp2, &packet->path_view, NULL, packet->bytes,
                                 sizeof packet->bytes, &taken_bytes, NGTCP2_WRITE_STREAM_FLAG_MORE,
                                 stream->id, unsent.data, unsent.size, packet->timestamp);
    if (taken_bytes > 0) {
        send_stream_on_sent(stream, (size_t)taken_bytes);
        connection->is_datagrams_turn = name == SEND_SESSION;
    }
    if (size && size != NGTCP2_ERR_STREAM_DATA_BLOCKED) return size;
    packet->is_blocked[name] = true;
    return NGTCP2_ERR_WRITE_MORE;
}

static SendStreamName next_stream(QuicConnection *connection, const Packet *packet) {
    SendStreamName name = 0;
    while (name < SEND_STREAM_COUNT &&
           (packet->is_blocked[name] || !send_stream_unsent(&connection->streams[name]).size))
        name++;
    return name;
}

/* The stream and the datagrams take turns, so that neither shuts the other out of a full window. */
static ngtcp2_ssize add_next(QuicConnection *connection, Packet *packet) {
    SendStreamName name = next_stream(connection, packet);
    bool has_stream = name < SEND_STREAM_COUNT;
    if (connection->datagrams.count && (connection->is_datagrams_turn || !has_stream))
        return add_datagram(connection, packet);
    if (has_stream) return add_stream(connection, packet, name);
    return ngtcp2_conn_write_pkt(connection->ngtcp2, &packet->path_view, NULL, packet->bytes,
                                 sizeof packet->bytes, packet->timestamp);
}

/* ngtcp2 0.12 sets no timer for a packet that holds only datagrams. If such packets filled the
 * window and were all lost, nothing could be sent again. */
static void arm_loss_timer(QuicConnection *connection) {
    SendStream *control = &connection->streams[SEND_CONTROL];
    if (!connection->datagrams.count || control->held_bytes ||
        ngtcp2_conn_get_cwnd_left(connection->ngtcp2) > (uint64_t)2 * QUIC_PACKET_BYTES_MAX)
        return;
    send_stream_write(control, HTTP3_EMPTY_FRAME);
    connection->is_datagrams_turn = false;
}

static void send_packets(QuicConnection *connection, Micros now) {
    Packet packet;
    start_packet(&packet, now);
    connection->wants_flush = false;
    connection->flushed_at = now;
    for (;;) {
        arm_loss_timer(connection);
        ngtcp2_ssize size = add_next(connection, &packet);
        while (size == NGTCP2_ERR_WRITE_MORE) size = add_next(connection, &packet);
        if (size < 0) connection_fail(connection, (int)size);
        if (size <= 0) return;
        send_packet(connection, &packet, size);
    }
}

/* Otherwise all that ngtcp2 may have to say is an acknowledgement of datagrams. */
static bool is_urgent(const QuicConnection *connection) {
    bool holds_bytes = false;
    for (size_t i = 0; i < SEND_STREAM_COUNT; i++) holds_bytes |= connection->streams[i].held_bytes;
    return holds_bytes || connection->wants_flush || connection->datagrams.count ||
           !connection->has_session;
}

static void schedule(QuicConnection *connection) {
    if (connection->is_closing) return;
    ngtcp2_tstamp expiry = ngtcp2_conn_get_expiry(connection->ngtcp2);
    Micros at = expiry == UINT64_MAX ? NEVER : (Micros)(expiry / NGTCP2_MICROSECONDS);
    if (!is_urgent(connection)) at = MAX(at, connection->flushed_at + ACK_WAIT);
    if (connection->has_session) at = MIN(at, liveness_beat_at(&connection->liveness));
    connection->endpoint->connections.items[connection->place].update_at =
        MIN(at, connection->request_deadline);
}

void quic_flush(QuicConnection *connection, Micros now) {
    if (connection->is_closing) return;
    drop_stale_datagrams(connection, now);
    if (is_urgent(connection)) send_packets(connection, now);
    schedule(connection);
}

void connection_update(QuicConnection *connection, Micros now) {
    connection->now = now;
    int error = ngtcp2_conn_handle_expiry(connection->ngtcp2, to_timestamp(now));
    if (error) connection_fail(connection, error);
    /* A beat has a tag, because an empty datagram breaks Chromium's reader for good. */
    if (connection->has_session && now >= liveness_beat_at(&connection->liveness))
        quic_write_datagram(connection, 0, (Bytes){0}, now);
    connection->wants_flush = true;
    quic_flush(connection, now);
}

#if !HAS_NGTCP2_1
#define ngtcp2_ccerr ngtcp2_connection_close_error
#define ngtcp2_ccerr_set_liberr ngtcp2_connection_close_error_set_transport_error_liberr
#define ngtcp2_ccerr_set_tls_alert ngtcp2_connection_close_error_set_transport_error_tls_alert
#define ngtcp2_ccerr_set_application_error ngtcp2_connection_close_error_set_application_error
#endif

/* It is said once. A browser that misses it is told on its WebSocket. */
void connection_send_close(QuicConnection *connection, Micros now) {
    int error = connection->error;
    if (error == NGTCP2_ERR_DRAINING || error == NGTCP2_ERR_DROP_CONN ||
        error == NGTCP2_ERR_IDLE_CLOSE || error == NGTCP2_ERR_RETRY)
        return;
    ngtcp2_ccerr reason = {0};
    if (error == NGTCP2_ERR_CRYPTO)
        ngtcp2_ccerr_set_tls_alert(&reason, ngtcp2_conn_get_tls_alert(connection->ngtcp2), NULL, 0);
    else if (error)
        ngtcp2_ccerr_set_liberr(&reason, error, NULL, 0);
    else
        ngtcp2_ccerr_set_application_error(&reason, HTTP3_NO_ERROR, NULL, 0);
    Packet packet;
    start_packet(&packet, now);
    ngtcp2_ssize size = ngtcp2_conn_write_connection_close(connection->ngtcp2, &packet.path_view,
                                                           NULL, packet.bytes, sizeof packet.bytes,
                                                           &reason, packet.timestamp);
    if (size > 0) send_packet(connection, &packet, size);
}
