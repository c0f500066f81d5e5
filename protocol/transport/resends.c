/* When to send again what has not been acknowledged.
 *
 * ENet doubles a timeout without limit, which on a lossy link delays commands by seconds and then
 * drops the connection. We keep it near one round trip. That leaves time for what is in flight to
 * cross a bottleneck, so resends cannot flood one.
 */
#include "protocol/transport/internal.h"

enum {
    CHALLENGE_DATAGRAM_BYTES = 26,
    RESEND_MARGIN_MS = 20,
    EARLY_COPY_MS = 30,
    HURRIED_RESEND_MS = 100,
    HURRIED_BYTES_MAX = 256,
    HASTY_PIECES = 5, /* A server's fifth has the welcome, unless the schema is large. */
    RESENDS_WITHOUT_BACKOFF = 8,
    RESEND_BACKOFF_MS = 50,
};

static const double LOSSY = 0.08; /* Below this, two losses in a row hit under 1% of commands. */

void peer_set_loss(Peer *peer, double loss) {
    peer->lossy = loss >= LOSSY;
}

void peer_hurry_next_piece(Peer *peer) {
    peer->stream.hurried_piece = channels_next_sequence(&peer->channels);
}

static bool wants_early_copy(const Peer *peer, const Unacked *unacked) {
    if (unacked->attempts % 2 == 0) return false;
    bool is_greeting = peer->state < PEER_OPEN || unacked->is_piece;
    return (peer->hasty && is_greeting && unacked->sequence <= HASTY_PIECES) ||
           (peer->lossy && stream_is_light(&peer->stream));
}

static bool is_hurried(const Peer *peer, const Unacked *unacked) {
    return unacked->is_piece && unacked->sequence == peer->stream.hurried_piece &&
           unacked->size_bytes <= HURRIED_BYTES_MAX;
}

/* An unproven address may draw three times its bytes. Its connect pays for ENet's answers, and the
 * ack of those for the first challenge. Later bytes draw at most twice as many in acks, and the
 * third share pays for resends. */
static uint32_t challenge_wait_ms(const Peer *peer, const Unacked *challenge) {
    if (challenge->attempts > challenge->bytes_since_connect / CHALLENGE_DATAGRAM_BYTES)
        return SILENCE_TIMEOUT / 1000;
    return wants_early_copy(peer, challenge) ? EARLY_COPY_MS : DIAL_RTT_MS;
}

uint32_t resend_after_ms(const Peer *peer, const Unacked *unacked) {
    if (!peer->proven && !peer->outgoing) return challenge_wait_ms(peer, unacked);
    uint32_t wait_ms = unacked->rtt_ms + 4 * unacked->rtt_variance_ms + RESEND_MARGIN_MS +
                       stream_drain_time_ms(&peer->stream) +
                       RESEND_BACKOFF_MS * MAX(unacked->attempts - RESENDS_WITHOUT_BACKOFF, 0);
    if (wants_early_copy(peer, unacked)) wait_ms = MIN(wait_ms, EARLY_COPY_MS);
    if (is_hurried(peer, unacked))
        wait_ms = MIN(wait_ms, MAX(HURRIED_RESEND_MS, unacked->rtt_ms / 3) * unacked->attempts);
    return wait_ms;
}
