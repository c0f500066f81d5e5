/* Running ENet.
 *
 * Each call into ENet scans all of its peers, twice for a read, and most have nothing to do. So we
 * keep the set of those that have, and show ENet one of them at a time, or none while it reads.
 * That needs the hooks; without them ENet scans as usual.
 */
#include "protocol/transport/enet/host.h"

#include "support/containers/bitset.h"

enum {
    ENET_DATAGRAMS_PER_READ = 256
};

_Thread_local Lane *running_lane;

/* ENet's own clock is the wall clock. Without the hooks, we set it before each use. */
static void set_clock(const Adapter *adapter) {
    if (!adapter->hooks) enet_time_set(now_ms(adapter));
}

static void leave_lane(Lane *lane) {
    packets_send_lone(lane);
    if (lane->adapter->hooks) lane->adapter->hooks->send_outgoing(lane);
    running_lane = NULL;
}

void service_send_aside(const Lane *lane, const ENetAddress *to, const ENetBuffer parts[2]) {
    int sent_bytes = enet_socket_send(lane->host->socket, to, parts, 2);
    if (sent_bytes <= 0) return;
    lane->host->totalSentData += sent_bytes;
    lane->host->totalSentPackets++;
}

void service_mark_busy(Lane *lane, const ENetPeer *enet) {
    if (lane->lone.to == enet) packets_queue_lone(lane);
    bitset_add(lane->busy_slots, slot_of(lane->adapter, enet));
}

static bool has_unsent(ENetPeer *enet) {
#if ENET_VERSION >= ENET_VERSION_CREATE(1, 3, 18)
    if (!enet_list_empty(&enet->outgoingSendReliableCommands)) return true;
#endif
    return !enet_list_empty(&enet->acknowledgements) || !enet_list_empty(&enet->outgoingCommands);
}

static bool is_resend_due(const Adapter *adapter, ENetPeer *enet) {
    return !enet_list_empty(&enet->sentReliableCommands) &&
           ENET_TIME_GREATER_EQUAL(now_ms(adapter), enet->nextTimeout);
}

static void set_timeouts(const Adapter *adapter, ENetPeer *enet) {
    const uint32_t connect_ack_bytes = 2 + sizeof(ENetProtocolAcknowledge);
    ENetList *sent = &enet->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = at->next) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        Unacked unacked = {.is_piece = command->command.header.channelID == CHANNEL_STREAM,
                           .sequence = command->reliableSequenceNumber,
                           .attempts = command->sendAttempts,
                           .size_bytes = command->fragmentLength,
                           .rtt_ms = enet->roundTripTime,
                           .rtt_variance_ms = enet->roundTripTimeVariance,
                           .bytes_since_connect = enet->incomingDataTotal -
                                                  MIN(enet->incomingDataTotal, connect_ack_bytes)};
        command->roundTripTimeout = adapter->calls->resend_after_ms(peer_of(enet), &unacked);
        enet_uint32 deadline = command->sentTime + command->roundTripTimeout;
        if (at == enet_list_begin(sent) || ENET_TIME_LESS(deadline, enet->nextTimeout))
            enet->nextTimeout = deadline;
    }
}

static void after_enet(Lane *lane, ENetPeer *enet) {
    const Adapter *adapter = lane->adapter;
    Peer *peer = peer_of(enet);
    if (peer) set_timeouts(adapter, enet);
    bool busy = has_unsent(enet) || !enet_list_empty(&enet->sentReliableCommands) ||
                (peer && adapter->calls->wants_flush(peer));
    if (!busy) bitset_remove(lane->busy_slots, slot_of(adapter, enet));
}

static void flush_one(const Lane *lane, ENetPeer *enet) {
    lane_show(lane, enet, 1);
    enet_host_flush(lane->host);
}

/* Only a service call looks at timeouts. */
static void resend_one(const Lane *lane, ENetPeer *enet) {
    Adapter *adapter = lane->adapter;
    lane_show(lane, enet, 1);
    adapter->deaf = true;
    enet_uint32 bytes_before = lane->host->totalSentData;
    enet_host_service(lane->host, NULL, 0);
    size_t payload_bytes = lane->host->totalSentData - bytes_before;
    if (enet->data) adapter->calls->on_resent(peer_of(enet), payload_bytes + UDP_IP_HEADER_BYTES);
    adapter->deaf = false;
}

/* Without the hooks, ENet resends for all peers inside one read, where its counter cannot tell them
 * apart. So this counts what it is about to resend. */
static void foresee_resends(const Adapter *adapter, ENetPeer *enet) {
    if (!enet->data || !is_resend_due(adapter, enet)) return;
    ENetList *sent = &enet->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = at->next) {
        const ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        if (ENET_TIME_GREATER_EQUAL(now_ms(adapter), command->sentTime + command->roundTripTimeout))
            adapter->calls->on_resent(peer_of(enet), command->fragmentLength + ENET_HEADER_BYTES +
                                                         UDP_IP_HEADER_BYTES);
    }
}

static void before_read(const Lane *lane) {
    const Adapter *adapter = lane->adapter;
    /* Or else each connect and disconnect sends a reliable command to every peer. */
    lane->host->recalculateBandwidthLimits = 0;
    lane->host->bandwidthThrottleEpoch = now_ms(adapter);
    if (adapter->hooks) return;
    FOR_EACH_MEMBER (slot, lane->busy_slots, adapter->slots_in_use)
        foresee_resends(adapter, &adapter->peers[slot]);
}

static void after_read(Lane *lane) {
    const Adapter *adapter = lane->adapter;
    running_lane = lane;
    FOR_EACH_MEMBER (slot, lane->busy_slots, adapter->slots_in_use) {
        ENetPeer *enet = &adapter->peers[slot];
        if (adapter->hooks && is_resend_due(adapter, enet))
            resend_one(lane, enet);
        else if (has_unsent(enet))
            flush_one(lane, enet);
        after_enet(lane, enet);
    }
    leave_lane(lane);
}

bool adapter_read(Adapter *adapter) {
    ENetHost *host = adapter->host;
    for (size_t i = 0; i < adapter->lane_count; i++) before_read(adapter->lanes[i]);
    enet_uint32 datagrams_before = host->totalReceivedPackets;
    set_clock(adapter);
    running_lane = adapter->lanes[0];
    /* The filter shows ENet each datagram's peer, and the hook hides it again. */
    lane_show(running_lane, adapter->peers, adapter->hooks ? 0 : adapter->slots_in_use);
    /* -1 means one bad datagram, and 0 does not mean that the socket is empty. */
    bool interrupted = enet_host_service(host, NULL, 0) < 0;
    for (size_t i = 0; i < adapter->lane_count; i++) after_read(adapter->lanes[i]);
    return interrupted || host->totalReceivedPackets - datagrams_before >= ENET_DATAGRAMS_PER_READ;
}

static void flush_slot(Lane *lane, ENetPeer *enet) {
    if (enet->data) lane->adapter->calls->before_flush(peer_of(enet));
    flush_one(lane, enet);
    after_enet(lane, enet);
}

void channels_flush(Channels *channels) {
    const Adapter *adapter = channels->adapter;
    ENetPeer *enet = channels->enet;
    packets_send_lone(channels->lane);
    if (!enet || !adapter->hooks || !bitset_has(channels->lane->busy_slots, slot_of(adapter, enet)))
        return;
    running_lane = channels->lane;
    flush_slot(channels->lane, enet);
    running_lane = NULL;
}

void adapter_send_batch(Adapter *adapter, size_t lane) {
    leave_lane(adapter->lanes[lane]);
}

void adapter_flush(Adapter *adapter) {
    set_clock(adapter);
    for (size_t i = 0; i < adapter->lane_count; i++) {
        Lane *lane = running_lane = adapter->lanes[i];
        FOR_EACH_MEMBER (slot, lane->busy_slots, adapter->slots_in_use)
            flush_slot(lane, &adapter->peers[slot]);
        leave_lane(lane);
    }
}

void service_detect_hooks(Adapter *adapter) {
    running_lane = adapter->lanes[0];
    adapter->detects_hooks = true;
    enet_host_flush(adapter->host); /* The hooks set `hooks` if ENet really calls them. */
    adapter->detects_hooks = false;
    running_lane = NULL;
}

void channels_say_goodbye(Channels *channels, bool is_queued) {
    ENetPeer *enet = channels->enet;
    if (!enet) return;
    Lane *lane = running_lane = channels->lane;
    set_clock(lane->adapter);
    lane_show(lane, enet, 1);
    if (is_queued)
        enet_host_flush(lane->host);
    else
        enet_peer_disconnect_now(enet, 0);
    leave_lane(lane);
}
