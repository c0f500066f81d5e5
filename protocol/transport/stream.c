/* Channel 0 as a stream of messages, each after its length in two bytes.
 *
 * We cut the stream to the MTU ourselves, so ENet never fragments. ENet would also put 64 KiB on
 * the wire at once, half a minute of a slow link, so we hand it only a window. The window grows
 * while the round trip stays short; loss does not shrink it.
 */
#include "protocol/transport/internal.h"

#include <assert.h>
#include <string.h>

enum {
    LENGTH_BYTES = 2,
    PIECE_HEADER_BYTES = sizeof(ENetProtocolSendReliable),
    BACKLOG_BYTES_MAX = 1024 * 1024,
    WINDOW_BYTES_MIN = DATAGRAM_BYTES_MAX,
    WINDOW_BYTES_MAX = ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE,
    /* Once a receiver is full of pieces that came after a lost one, it refuses that one too. */
    SPAN_BYTES_MAX = WAITING_BYTES_MAX * 3 / 4,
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

size_t peer_backlog_bytes(const Peer *peer) {
    return queue_size_bytes(&peer->stream.waiting) + peer->stream.in_flight_bytes;
}

bool peer_has_waiting(const Peer *peer) {
    return peer->stream.waiting.count;
}

bool peer_send_message(Peer *peer, Bytes message) {
    assert(message.size <= UINT16_MAX);
    if (peer_backlog_bytes(peer) + message.size > BACKLOG_BYTES_MAX) return false;
    queue_push(&peer->stream.waiting, message);
    service_mark_busy(peer->transport, peer->enet);
    return true;
}

void peer_discard_backlog(Peer *peer) {
    Stream *stream = &peer->stream;
    Queue kept = {0};
    if (stream->front_sent_bytes) queue_push(&kept, queue_front(&stream->waiting));
    queue_free(&stream->waiting);
    stream->waiting = kept;
    stream->unsealed_count = MIN(stream->unsealed_count, kept.count);
}

uint32_t stream_drain_time_ms(const Stream *stream) {
    if (stream->in_flight_bytes <= NEGLIGIBLE_BYTES) return 0;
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

static void shorten_span(Stream *stream, const ENetPacket *acknowledged) {
    Piece *pieces = stream->span.items;
    size_t at = 0, settled = 0;
    while (pieces[at].packet != acknowledged) at++;
    pieces[at].packet = NULL;
    while (settled < stream->span.count && !pieces[settled].packet)
        stream->span_bytes -= pieces[settled++].size_bytes;
    stream->span.count -= settled;
    memmove(pieces, pieces + settled, stream->span.count * sizeof *pieces);
}

/* No counter of ENet's shows what is unacknowledged, but it frees a piece on its ack. */
static void on_piece_freed(ENetPacket *piece) {
    Peer *peer = piece->userData;
    size_t size_bytes = piece->dataLength + PIECE_HEADER_BYTES;
    peer->stream.in_flight_bytes -= size_bytes;
    shorten_span(&peer->stream, piece);
    adjust_window(&peer->stream, size_bytes, peer->enet->roundTripTime);
}

static size_t fill_piece(Stream *stream, uint8_t *piece, size_t capacity_bytes) {
    size_t size_bytes = 0;
    while (stream->waiting.count && size_bytes < capacity_bytes) {
        Bytes message = queue_front(&stream->waiting);
        size_t *sent = &stream->front_sent_bytes;
        if (*sent < LENGTH_BYTES) {
            piece[size_bytes++] = (uint8_t)(*sent ? message.size : message.size >> 8);
            ++*sent;
        } else {
            size_t offset = *sent - LENGTH_BYTES;
            size_t count = MIN(message.size - offset, capacity_bytes - size_bytes);
            memcpy(piece + size_bytes, message.data + offset, count);
            size_bytes += count;
            *sent += count;
        }
        if (*sent < LENGTH_BYTES + message.size) continue;
        queue_pop(&stream->waiting);
        *sent = 0;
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
    size_t next_bytes = MIN(queue_size_bytes(&stream->waiting), peer_packet_bytes_max(peer));
    return stream->in_flight_bytes + next_bytes <= stream->window_bytes &&
           stream->span_bytes + next_bytes <= SPAN_BYTES_MAX;
}

/* On a full link, a small piece is mostly header and draws an ack besides. So it waits for company,
 * for a part of the time that it would spend in the queue anyway. */
static bool waits_for_company(const Peer *peer) {
    const Stream *stream = &peer->stream;
    return stream->in_flight_bytes && stream->queueing_ms > CROWDED_MS &&
           queue_size_bytes(&stream->waiting) < peer_packet_bytes_max(peer) &&
           peer->transport->now - stream->pumped_at <
               MILLIS(MIN(stream->queueing_ms / 2, COMPANY_MS_MAX));
}

void stream_pump(Peer *peer) {
    Stream *stream = &peer->stream;
    if (!stream->waiting.count || peer->enet->state != ENET_PEER_STATE_CONNECTED) return;
    while (stream->waiting.count && window_has_room(peer) && !waits_for_company(peer)) {
        stream->pumped_at = peer->transport->now;
        uint8_t bytes[PACKET_BYTES_MAX];
        bool seals = peer->cipher && !stream->unsealed_count;
        size_t size_bytes = fill_piece(stream, bytes, peer_packet_bytes_max(peer));
        if (seals) size_bytes = cipher_seal_piece(peer->cipher, (Bytes){bytes, size_bytes}, bytes);
        ENetPacket *piece = enet_packet_create(bytes, size_bytes, ENET_PACKET_FLAG_RELIABLE);
        /* Connected, on channel 0 and within the MTU: only memory can be lacking. */
        if (!piece || enet_peer_send(peer->enet, CHANNEL_STREAM, piece) < 0) abort();
        piece->userData = peer;
        piece->freeCallback = on_piece_freed;
        ARRAY_PUSH(stream->span, (Piece){piece, size_bytes});
        stream->span_bytes += size_bytes;
        stream->in_flight_bytes += size_bytes + PIECE_HEADER_BYTES;
        stream->unreported_bytes += size_bytes + ENET_HEADER_BYTES + UDP_IP_HEADER_BYTES;
    }
}

size_t peer_pump(Peer *peer) {
    stream_pump(peer);
    size_t sent_bytes = peer->stream.unreported_bytes;
    peer->stream.unreported_bytes = 0;
    return sent_bytes;
}

/* Whole messages are taken out before the next piece, so this holds 64 KiB and a piece at most. */
void stream_receive(Stream *stream, Bytes piece) {
    buffer_drop_front(&stream->received, stream->received_offset);
    stream->received_offset = 0;
    buffer_append(&stream->received, piece.data, piece.size);
}

bool stream_next_message(Stream *stream, Bytes *message) {
    size_t available_bytes = stream->received.size - stream->received_offset;
    if (available_bytes < LENGTH_BYTES) return false;
    const uint8_t *at = stream->received.data + stream->received_offset;
    *message = (Bytes){at + LENGTH_BYTES, (size_t)at[0] << 8 | at[1]};
    if (available_bytes < LENGTH_BYTES + message->size) return false;
    stream->received_offset += LENGTH_BYTES + message->size;
    return true;
}
