/* A peer's two channels, which are one ENetPeer. */
#include "protocol/transport/enet/host.h"

#include <assert.h>

enum {
    /* Well after ours: it says no goodbye, and a slow, lossy link can take long over one piece. */
    ENET_TIMEOUT_MS = 3 * SILENCE_TIMEOUT / 1000
};

static_assert(PIECE_HEADER_BYTES == sizeof(ENetProtocolSendReliable), "a piece is one command");

static ENetPeer *enet_of(const Channels *channels) {
    return channels->enet;
}

void channels_attach(Channels *channels, void *connection) {
    ENetPeer *enet = channels->enet = connection;
    enet->data = channels;
    channels->lane = peer_table_lane(channels->adapter, enet);
    channels->takes_bundles =
        channels->adapter->listening && enet->eventData & CONNECT_TAKES_BUNDLES;
    channels_want_flush(channels);
    enet->mtu = MIN(enet->mtu, DATAGRAM_BYTES_MAX);
    enet_peer_timeout(enet, ENET_PEER_TIMEOUT_LIMIT, ENET_TIMEOUT_MS, ENET_TIMEOUT_MS);
    /* ENet pings whatever else flows. We ping only into silence. */
    enet_peer_ping_interval(enet, UINT32_MAX);
}

bool channels_dial(Channels *channels, Address address, uint32_t flags) {
    Adapter *adapter = channels->adapter;
    if (flags & CONNECT_FOR_BROWSER && adapter->hooks) flags |= CONNECT_TAKES_BUNDLES;
    ENetAddress to = address_to_enet(address);
    ENetPeer *enet = peer_table_take(adapter, to);
    if (!enet) return false;
    Lane *lane = peer_table_lane(adapter, enet), *outer = lane_enter(lane);
    lane_show(lane, enet, 1);
    if (!enet_host_connect(lane->host, &to, CHANNEL_COUNT, flags)) abort(); /* Out of memory. */
    running_lane = outer;
    channels_attach(channels, enet);
    enet->roundTripTime = DIAL_RTT_MS;
    return true;
}

void channels_set_open(Channels *channels, bool is_open) {
    if (!channels->enet) return;
    PeerSlot *slot = &channels->adapter->slots[slot_of(channels->adapter, channels->enet)];
    slot->is_open = is_open;
    slot->remote_id = enet_of(channels)->outgoingPeerID;
}

void channels_drop(Channels *channels) {
    if (channels->enet) peer_table_reset(channels->adapter, channels->enet);
    channels->enet = NULL;
}

void channels_disconnect(Channels *channels) {
    Lane *outer = lane_enter(channels->lane);
    enet_peer_disconnect(channels->enet, 0);
    running_lane = outer;
}

/* No counter of ENet's shows what is unacknowledged, but it frees a piece on its ack. */
static void on_piece_freed(ENetPacket *piece) {
    const Channels *channels = piece->userData;
    channels->adapter->calls->on_piece_done(channels->peer, piece);
}

const void *channels_send_piece(Channels *channels, Bytes piece) {
    Lane *outer = lane_enter(channels->lane);
    ENetPacket *copy = enet_packet_create(piece.data, piece.size, ENET_PACKET_FLAG_RELIABLE);
    /* It is connected, and the piece is within the MTU, so only memory can be lacking. */
    if (!copy || enet_peer_send(channels->enet, CHANNEL_STREAM, copy) < 0) abort();
    running_lane = outer;
    copy->userData = channels;
    copy->freeCallback = on_piece_freed;
    return copy;
}

void channels_ping(Channels *channels) {
    if (!enet_list_empty(&enet_of(channels)->sentReliableCommands)) return;
    channels_want_flush(channels);
    Lane *outer = lane_enter(channels->lane);
    enet_peer_ping(channels->enet);
    running_lane = outer;
}

void channels_want_flush(Channels *channels) {
    if (channels->enet) service_mark_busy(channels->lane, channels->enet);
}

/* ENet's own window ends at 64 KiB. */
void channels_lift_window(Channels *channels) {
    enet_of(channels)->windowSize = WAITING_FROM_SERVER_BYTES_MAX;
}

/* This is what a lone packet needs. */
void channels_prefetch(const Channels *channels) {
    if (!channels->enet) return;
    prefetch(channels->enet, offsetof(ENetPeer, channels));
    prefetch(&enet_of(channels)->outgoingUnsequencedGroup, 1);
}

size_t channels_lane(const Channels *channels) {
    return channels->lane->index;
}

bool channels_is_connected(const Channels *channels) {
    return channels->enet && enet_of(channels)->state == ENET_PEER_STATE_CONNECTED;
}

bool channels_shares_remote_slot(const Channels *a, const Channels *b) {
    return a->enet && b->enet && enet_of(a)->outgoingPeerID == enet_of(b)->outgoingPeerID;
}

/* ENet's own acknowledgements, of a ping for one, raise no event. */
bool channels_take_ack(Channels *channels) {
    uint32_t before = channels->last_ack_time_ms;
    channels->last_ack_time_ms = enet_of(channels)->lastReceiveTime;
    return channels->last_ack_time_ms != before;
}

uint16_t channels_next_sequence(const Channels *channels) {
    return enet_of(channels)->channels[CHANNEL_STREAM].outgoingReliableSequenceNumber + 1;
}

uint32_t channels_rtt_ms(const Channels *channels) {
    return enet_of(channels)->roundTripTime;
}

size_t channels_payload_bytes_max(const Channels *channels) {
    return enet_of(channels)->mtu - ENET_RESERVED_BYTES;
}
