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

_Thread_local Adapter *running_adapter;

/* ENet's own clock is the wall clock. Without the hooks, we set it before each use. */
static void enter_enet(Adapter *adapter) {
    running_adapter = adapter;
    if (!adapter->hooked) enet_time_set(now_ms(adapter));
}

static void leave_enet(Adapter *adapter) {
    if (adapter->send_batch) adapter->send_batch(adapter);
    running_adapter = NULL;
}

static void show_peers(Adapter *adapter, ENetPeer *first, size_t count) {
    adapter->host->peers = first;
    adapter->host->peerCount = count;
}

void service_show_all(Adapter *adapter) {
    show_peers(adapter, adapter->slots, adapter->slots_in_use);
}

/* ENet fills its slots from the front, so we show it only those in use, and one more for each that
 * connects. */
void service_show_one_more(Adapter *adapter) {
    adapter->slots_in_use = MIN(adapter->slots_in_use + 1, adapter->peers_max);
    service_show_all(adapter);
}

void service_mark_busy(Adapter *adapter, const ENetPeer *enet) {
    bitset_add(adapter->busy_slots, (size_t)(enet - adapter->slots));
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

static void after_enet(Adapter *adapter, ENetPeer *enet) {
    Peer *peer = peer_of(enet);
    if (peer) set_timeouts(adapter, enet);
    bool busy = has_unsent(enet) || !enet_list_empty(&enet->sentReliableCommands) ||
                (peer && adapter->calls->wants_flush(peer));
    if (!busy) bitset_remove(adapter->busy_slots, (size_t)(enet - adapter->slots));
}

static void flush_one(Adapter *adapter, ENetPeer *enet) {
    show_peers(adapter, enet, 1);
    enet_host_flush(adapter->host);
    service_show_all(adapter);
}

/* Only a service call looks at timeouts. */
static void resend_one(Adapter *adapter, ENetPeer *enet) {
    show_peers(adapter, enet, 1);
    adapter->deaf = true;
    enet_uint32 bytes_before = adapter->host->totalSentData;
    enet_host_service(adapter->host, NULL, 0);
    size_t payload_bytes = adapter->host->totalSentData - bytes_before;
    if (enet->data) adapter->calls->on_resent(peer_of(enet), payload_bytes + UDP_IP_HEADER_BYTES);
    adapter->deaf = false;
    service_show_all(adapter);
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

bool adapter_read(Adapter *adapter) {
    ENetHost *host = adapter->host;
    /* Or else each connect and disconnect sends a reliable command to every peer. */
    host->recalculateBandwidthLimits = 0;
    host->bandwidthThrottleEpoch = now_ms(adapter);
    enet_uint32 datagrams_before = host->totalReceivedPackets;
    if (!adapter->hooked)
        FOR_EACH_MEMBER (slot, adapter->busy_slots, adapter->slots_in_use)
            foresee_resends(adapter, &adapter->slots[slot]);
    enter_enet(adapter);
    /* The filter shows the peers for each datagram, and the hook hides them again. */
    if (adapter->hooked) host->peerCount = 0;
    /* -1 means one bad datagram, and 0 does not mean that the socket is empty. */
    bool interrupted = enet_host_service(host, NULL, 0) < 0;
    service_show_all(adapter);
    FOR_EACH_MEMBER (slot, adapter->busy_slots, adapter->slots_in_use) {
        ENetPeer *enet = &adapter->slots[slot];
        if (adapter->hooked && is_resend_due(adapter, enet))
            resend_one(adapter, enet);
        else if (has_unsent(enet))
            flush_one(adapter, enet);
        after_enet(adapter, enet);
    }
    leave_enet(adapter);
    return interrupted || host->totalReceivedPackets - datagrams_before >= ENET_DATAGRAMS_PER_READ;
}

static void flush_slot(Adapter *adapter, ENetPeer *enet) {
    if (enet->data) adapter->calls->before_flush(peer_of(enet));
    flush_one(adapter, enet);
    after_enet(adapter, enet);
}

void channels_flush(Channels *channels) {
    Adapter *adapter = channels->adapter;
    ENetPeer *enet = channels->enet;
    if (!enet || !adapter->hooked ||
        !bitset_has(adapter->busy_slots, (size_t)(enet - adapter->slots)))
        return;
    running_adapter = adapter;
    flush_slot(adapter, enet);
    running_adapter = NULL;
}

void adapter_flush(Adapter *adapter) {
    enter_enet(adapter);
    FOR_EACH_MEMBER (slot, adapter->busy_slots, adapter->slots_in_use)
        flush_slot(adapter, &adapter->slots[slot]);
    leave_enet(adapter);
}

void service_detect_hooks(Adapter *adapter) {
    running_adapter = adapter;
    enet_host_flush(adapter->host); /* The hooks set `hooked` if ENet really calls them. */
    leave_enet(adapter);
}

void channels_say_goodbye(Channels *channels, bool is_queued) {
    Adapter *adapter = channels->adapter;
    ENetPeer *enet = channels->enet;
    if (!enet) return;
    enter_enet(adapter);
    show_peers(adapter, enet, 1);
    if (is_queued)
        enet_host_flush(adapter->host);
    else
        enet_peer_disconnect_now(enet, 0);
    service_show_all(adapter);
    leave_enet(adapter);
}
