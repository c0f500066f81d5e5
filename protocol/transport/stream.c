/* Channel 0 as a stream of messages, each after its length in two bytes. From a server, the
 * highest length says that the real one follows in four.
 *
 * We cut the stream to the MTU ourselves, so ENet never fragments. ENet would also put 64 KiB on
 * the wire at once, half a minute of a slow link, so we hand it only a window. The window grows
 * while the round trip stays short; loss does not shrink it. Once a server sends state, its pacer
 * takes the window's place.
 */
#include "protocol/transport/internal.h"

#include <assert.h>
#include <string.h>

enum {
    LENGTH_BYTES = 2,
    LONG_LENGTH_BYTES = LENGTH_BYTES + 4,
    LENGTH_FOLLOWS = UINT16_MAX,
    BACKLOG_BYTES_MAX = 1024 * 1024,
    WINDOW_BYTES_MIN = DATAGRAM_BYTES_MAX,
    WINDOW_BYTES_MAX = 64 * 1024,
    /* Once a receiver is full of pieces that came after a lost one, it refuses that one too. */
    SPAN_BYTES_MAX = WAITING_BYTES_MAX * 3 / 4,
    PACED_SPAN_BYTES_MAX = WAITING_FROM_SERVER_BYTES_MAX * 3 / 4,
    QUEUEING_MS_MAX = 100,
    WINDOW_DRAIN_MS = 750, /* The smallest window takes about this long at 16 kbit/s. */
    CROWDED_MS = 300,
    COMPANY_MS_MAX = 1000,
    NEGLIGIBLE_BYTES = 200,
};

void stream_start(Stream *stream) {
    stream_free(stream);
    *stream = (Stream){.window_bytes = WINDOW_BYTES_MIN, .lowest_rtt_ms = UINT32_MAX};
}

void stream_free(Stream *stream) {
    queue_free(&stream->waiting);
    buffer_free(&stream->received);
    free(stream->span.items);
}

size_t peer_waiting_bytes(const Peer *peer) {
    return queue_size_bytes(&peer->stream.waiting) + peer->stream.shared.size;
}

size_t peer_backlog_bytes(const Peer *peer) {
    return queue_size_bytes(&peer->stream.waiting) + peer->stream.in_flight_bytes;
}

bool peer_send_message(Peer *peer, Bytes message) {
    assert(message.size <= UINT16_MAX || !peer->outgoing);
    if (peer_backlog_bytes(peer) + message.size > BACKLOG_BYTES_MAX) return false;
    queue_push(&peer->stream.waiting, message);
    channels_want_flush(&peer->channels);
    return true;
}

void peer_send_shared(Peer *peer, Bytes message) {
    peer->stream.shared = message;
    peer_send_message(peer, (Bytes){0});
}

void peer_discard_backlog(Peer *peer) {
    Stream *stream = &peer->stream;
    Queue kept = {0};
    if (stream->front_sent_bytes) queue_push(&kept, queue_front(&stream->waiting));
    queue_free(&stream->waiting);
    stream->waiting = kept;
    if (!kept.count || queue_front(&kept).size) stream->shared = (Bytes){0};
    stream->unsealed_count = MIN(stream->unsealed_count, kept.count);
}

uint32_t stream_drain_time_ms(const Stream *stream) {
    if (stream->in_flight_bytes <= NEGLIGIBLE_BYTES) return 0;
    /* A paced stream leaves no queue, so only a piece or two can be crossing. */
    if (stream->paced_bytes_per_s > 0)
        return (uint32_t)(1000.0 *
                          (double)MIN(stream->in_flight_bytes, (size_t)2 * DATAGRAM_BYTES_MAX) /
                          stream->paced_bytes_per_s);
    return (uint32_t)((stream->in_flight_bytes - NEGLIGIBLE_BYTES) * WINDOW_DRAIN_MS /
                      stream->window_bytes);
}

bool stream_is_light(const Stream *stream) {
    return stream->in_flight_bytes <= NEGLIGIBLE_BYTES && stream->queueing_ms <= QUEUEING_MS_MAX;
}

static void adjust_window(Stream *stream, size_t acked_bytes, uint32_t rtt_ms) {
    stream->lowest_rtt_ms = MIN(stream->lowest_rtt_ms, rtt_ms);
    uint32_t queueing_ms = stream->queueing_ms = rtt_ms - stream->lowest_rtt_ms;
    if (queueing_ms <= QUEUEING_MS_MAX) {
        if (stream->waiting.count)
            stream->window_bytes = MIN(stream->window_bytes + acked_bytes / 2, WINDOW_BYTES_MAX);
    } else if (stream->window_bytes > WINDOW_BYTES_MIN) {
        stream->window_bytes = MAX(stream->window_bytes - acked_bytes / 2, WINDOW_BYTES_MIN);
    } else {
        stream->lowest_rtt_ms += queueing_ms / 16; /* Not our queue, so the path has changed. */
    }
}

void stream_on_piece_done(Peer *peer, const void *name) {
    Stream *stream = &peer->stream;
    Piece *pieces = stream->span.items;
    size_t at = 0, settled = 0;
    while (pieces[at].name != name) at++;
    pieces[at].name = NULL;
    size_t size_bytes = pieces[at].size_bytes + PIECE_HEADER_BYTES;
    stream->in_flight_bytes -= size_bytes;
    adjust_window(stream, size_bytes, channels_rtt_ms(&peer->channels));

    while (settled < stream->span.count && !pieces[settled].name)
        stream->span_bytes -= pieces[settled++].size_bytes;
    stream->span.count -= settled;
    memmove(pieces, pieces + settled, stream->span.count * sizeof *pieces);
}

static size_t write_length(uint8_t length[LONG_LENGTH_BYTES], size_t size_bytes, bool from_server) {
    bool is_long = from_server && size_bytes >= LENGTH_FOLLOWS;
    uint64_t value = is_long ? (uint64_t)LENGTH_FOLLOWS << 32 | size_bytes : size_bytes;
    size_t length_bytes = is_long ? LONG_LENGTH_BYTES : LENGTH_BYTES;
    for (size_t i = length_bytes; i--; value >>= 8) length[i] = (uint8_t)value;
    return length_bytes;
}

static size_t fill_piece(Peer *peer, uint8_t *piece, size_t capacity_bytes) {
    Stream *stream = &peer->stream;
    size_t size_bytes = 0, *sent = &stream->front_sent_bytes;
    while (stream->waiting.count && size_bytes < capacity_bytes) {
        bool is_shared = !queue_front(&stream->waiting).size;
        Bytes message = is_shared ? stream->shared : queue_front(&stream->waiting);
        uint8_t length[LONG_LENGTH_BYTES];
        size_t length_bytes = write_length(length, message.size, !peer->outgoing);
        Bytes rest = *sent < length_bytes ? (Bytes){length + *sent, length_bytes - *sent}
                                          : (Bytes){message.data + *sent - length_bytes,
                                                    length_bytes + message.size - *sent};
        size_t count = MIN(rest.size, capacity_bytes - size_bytes);
        assert(rest.data);
        memcpy(piece + size_bytes, rest.data, count);
        size_bytes += count;
        *sent += count;
        if (*sent < length_bytes + message.size) continue;
        queue_pop(&stream->waiting);
        *sent = 0;
        if (is_shared) stream->shared = (Bytes){0};
        if (stream->unsealed_count && !--stream->unsealed_count) break;
    }
    return size_bytes;
}

/* Whatever followed the handshake in its last piece was not sealed, so it is not to be believed. */
void stream_seal_from_here(Stream *stream) {
    stream->unsealed_count = stream->waiting.count;
    stream->received_offset = stream->received.size;
}

static bool window_has_room(const Peer *peer) {
    const Stream *stream = &peer->stream;
    size_t next_bytes = MIN(peer_waiting_bytes(peer), peer_packet_bytes_max(peer));
    return stream->in_flight_bytes + next_bytes <= stream->window_bytes &&
           stream->span_bytes + next_bytes <= SPAN_BYTES_MAX;
}

/* On a full link, a small piece is mostly header and draws an ack besides. So it waits for company,
 * for a part of the time that it would spend in the queue anyway. */
static bool waits_for_company(const Peer *peer) {
    const Stream *stream = &peer->stream;
    return stream->in_flight_bytes && stream->queueing_ms > CROWDED_MS &&
           peer_waiting_bytes(peer) < peer_packet_bytes_max(peer) &&
           peer->transport->now - stream->pumped_at <
               MILLIS(MIN(stream->queueing_ms / 2, COMPANY_MS_MAX));
}

static void send_piece(Peer *peer, size_t capacity_bytes) {
    Stream *stream = &peer->stream;
    stream->pumped_at = peer->transport->now;
    uint8_t bytes[PACKET_BYTES_MAX];
    bool seals = cipher_is_on(&peer->cipher) && !stream->unsealed_count;
    size_t size_bytes = fill_piece(peer, bytes, MIN(capacity_bytes, peer_packet_bytes_max(peer)));
    if (seals) size_bytes = cipher_seal_piece(&peer->cipher, (Bytes){bytes, size_bytes}, bytes);
    const void *name = channels_send_piece(&peer->channels, (Bytes){bytes, size_bytes});
    ARRAY_PUSH(stream->span, (Piece){name, size_bytes});
    stream->span_bytes += size_bytes;
    stream->in_flight_bytes += size_bytes + PIECE_HEADER_BYTES;
    stream->unreported_bytes += size_bytes + ENET_HEADER_BYTES + UDP_IP_HEADER_BYTES;
}

static bool has_sendable(const Peer *peer) {
    return peer->stream.waiting.count && channels_is_connected(&peer->channels);
}

void stream_pump(Peer *peer) {
    if (peer->stream.paced_bytes_per_s > 0 && peer->state != PEER_CLOSING) return;
    while (has_sendable(peer) && window_has_room(peer) && !waits_for_company(peer))
        send_piece(peer, PACKET_BYTES_MAX);
}

size_t peer_pump(Peer *peer) {
    stream_pump(peer);
    size_t sent_bytes = peer->stream.unreported_bytes;
    peer->stream.unreported_bytes = 0;
    return sent_bytes;
}

size_t peer_pump_paced(Peer *peer, size_t allowed_bytes, double link_bytes_per_s) {
    Stream *stream = &peer->stream;
    stream->paced_bytes_per_s = link_bytes_per_s;
    channels_lift_window(&peer->channels);
    size_t overhead_bytes = peer_packet_overhead_bytes(peer);
    while (has_sendable(peer) && stream->span_bytes < PACED_SPAN_BYTES_MAX &&
           stream->unreported_bytes + 2 * overhead_bytes < allowed_bytes)
        send_piece(peer, allowed_bytes - stream->unreported_bytes - overhead_bytes);
    return peer_pump(peer);
}

void stream_on_resent(Peer *peer, size_t wire_bytes) {
    Stream *stream = &peer->stream;
    stream->unreported_bytes += wire_bytes;
    /* A small piece may be copied only as a precaution. */
    if (stream->paced_bytes_per_s > 0 && stream->in_flight_bytes > NEGLIGIBLE_BYTES)
        stream->lost_bytes += wire_bytes;
}

size_t peer_take_lost_bytes(Peer *peer) {
    size_t lost_bytes = peer->stream.lost_bytes;
    peer->stream.lost_bytes = 0;
    return lost_bytes;
}

Micros peer_rtt(const Peer *peer) {
    return MILLIS(MIN(peer->stream.lowest_rtt_ms, channels_rtt_ms(&peer->channels)));
}

/* Whole messages are taken out before the next piece, so this holds one and a piece at most. */
void stream_receive(Stream *stream, Bytes piece) {
    if (stream->received_offset == stream->received.size &&
        stream->received.capacity > UINT16_MAX) {
        buffer_free(&stream->received); /* A large schema must not cost memory for good. */
        stream->received_offset = 0;
    }
    buffer_drop_front(&stream->received, stream->received_offset);
    stream->received_offset = 0;
    buffer_append(&stream->received, piece.data, piece.size);
}

static size_t read_length(const uint8_t *at, size_t size_bytes) {
    size_t length = 0;
    for (size_t i = 0; i < size_bytes; i++) length = length << 8 | at[i];
    return length;
}

bool stream_next_message(Peer *peer, Bytes *message) {
    Stream *stream = &peer->stream;
    size_t available_bytes = stream->received.size - stream->received_offset;
    if (available_bytes < LENGTH_BYTES) return false;
    const uint8_t *at = stream->received.data + stream->received_offset;
    size_t length_bytes = LENGTH_BYTES, size_bytes = read_length(at, LENGTH_BYTES);
    if (size_bytes == LENGTH_FOLLOWS && peer->outgoing && peer->opened) {
        length_bytes = LONG_LENGTH_BYTES;
        if (available_bytes < length_bytes) return false;
        /* One that claims more is cut just past the limit, and so is refused as too large. */
        size_bytes =
            MIN(read_length(at + LENGTH_BYTES, length_bytes - LENGTH_BYTES), SCHEMA_BYTES_MAX + 1);
    }
    if (available_bytes < length_bytes + size_bytes) return false;
    *message = (Bytes){at + length_bytes, size_bytes};
    stream->received_offset += length_bytes + size_bytes;
    return true;
}
