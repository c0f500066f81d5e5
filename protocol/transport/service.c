/* Running ENet.
 *
 * Each call into ENet scans all of its peers, twice for a read, and most have nothing to do. So we
 * keep the set of those that have, and show ENet one of them at a time, or none while it reads.
 * That needs the hooks; without them ENet scans as usual.
 */
#include "protocol/transport/internal.h"

#include "support/bitset.h"

#include <enet/time.h>

enum {
    ENET_DATAGRAMS_PER_READ = 256
};

_Thread_local Transport *running_transport;

/* ENet's own clock is the wall clock. Without the hooks, we set it before each use. */
static void enter_enet(Transport *transport) {
    running_transport = transport;
    if (!transport->hooked) enet_time_set((enet_uint32)(transport->now / 1000));
}

static void leave_enet(Transport *transport) {
    if (transport->send_batch) transport->send_batch(transport);
    running_transport = NULL;
}

static void show_peers(Transport *transport, ENetPeer *first, size_t count) {
    transport->host->peers = first;
    transport->host->peerCount = count;
}

void service_show_all(Transport *transport) {
    show_peers(transport, transport->slots, transport->slots_in_use);
}

void service_mark_busy(Transport *transport, const ENetPeer *enet) {
    if (enet) bitset_add(transport->busy_slots, (size_t)(enet - transport->slots));
}

static bool has_unsent(ENetPeer *enet) {
#if ENET_VERSION >= ENET_VERSION_CREATE(1, 3, 18)
    if (!enet_list_empty(&enet->outgoingSendReliableCommands)) return true;
#endif
    return !enet_list_empty(&enet->acknowledgements) || !enet_list_empty(&enet->outgoingCommands);
}

static bool is_resend_due(const Transport *transport, ENetPeer *enet) {
    return !enet_list_empty(&enet->sentReliableCommands) &&
           ENET_TIME_GREATER_EQUAL((enet_uint32)(transport->now / 1000), enet->nextTimeout);
}

static void after_enet(Transport *transport, ENetPeer *enet) {
    Peer *peer = enet->data;
    if (peer) peer_cap_timeouts(peer);
    bool busy = has_unsent(enet) || !enet_list_empty(&enet->sentReliableCommands) ||
                (peer && (peer_waiting_bytes(peer) || peer->state == PEER_CLOSING));
    if (!busy) bitset_remove(transport->busy_slots, (size_t)(enet - transport->slots));
}

static void flush_one(Transport *transport, ENetPeer *enet) {
    show_peers(transport, enet, 1);
    enet_host_flush(transport->host);
    service_show_all(transport);
}

/* Only a service call looks at timeouts. */
static void resend_one(Transport *transport, ENetPeer *enet) {
    show_peers(transport, enet, 1);
    transport->deaf = true;
    enet_uint32 bytes_before = transport->host->totalSentData;
    enet_host_service(transport->host, NULL, 0);
    Peer *peer = enet->data;
    size_t payload_bytes = transport->host->totalSentData - bytes_before;
    if (peer) stream_on_resent(&peer->stream, payload_bytes + UDP_IP_HEADER_BYTES);
    transport->deaf = false;
    service_show_all(transport);
}

bool service_read(Transport *transport) {
    ENetHost *host = transport->host;
    /* Or else each connect and disconnect sends a reliable command to every peer. */
    host->recalculateBandwidthLimits = 0;
    host->bandwidthThrottleEpoch = (enet_uint32)(transport->now / 1000);
    enet_uint32 datagrams_before = host->totalReceivedPackets;
    enter_enet(transport);
    /* The filter shows the peers for each datagram, and the hook hides them again. */
    if (transport->hooked) host->peerCount = 0;
    /* -1 means one bad datagram, and 0 does not mean that the socket is empty. */
    bool interrupted = enet_host_service(host, NULL, 0) < 0;
    service_show_all(transport);
    FOR_EACH_MEMBER (slot, transport->busy_slots, transport->slots_in_use) {
        ENetPeer *enet = &transport->slots[slot];
        if (transport->hooked && is_resend_due(transport, enet))
            resend_one(transport, enet);
        else if (has_unsent(enet))
            flush_one(transport, enet);
        after_enet(transport, enet);
    }
    leave_enet(transport);
    return interrupted || host->totalReceivedPackets - datagrams_before >= ENET_DATAGRAMS_PER_READ;
}

static void flush_slot(Transport *transport, ENetPeer *enet) {
    if (enet->data) peer_before_flush(enet->data);
    flush_one(transport, enet);
    after_enet(transport, enet);
}

void peer_flush(Peer *peer) {
    Transport *transport = peer->transport;
    if (!peer->enet || !transport->hooked ||
        !bitset_has(transport->busy_slots, (size_t)(peer->enet - transport->slots)))
        return;
    running_transport = transport;
    flush_slot(transport, peer->enet);
    running_transport = NULL;
}

void transport_flush(Transport *transport, Micros now) {
    transport->now = now;
    enter_enet(transport);
    FOR_EACH_MEMBER (slot, transport->busy_slots, transport->slots_in_use)
        flush_slot(transport, &transport->slots[slot]);
    leave_enet(transport);
}

void service_start(Transport *transport) {
    enter_enet(transport);
    enet_host_flush(transport->host); /* The hooks set `hooked` if ENet really calls them. */
    leave_enet(transport);
}

void service_say_goodbye(Transport *transport, ENetPeer *enet, bool is_queued) {
    enter_enet(transport);
    show_peers(transport, enet, 1);
    if (is_queued)
        enet_host_flush(transport->host);
    else
        enet_peer_disconnect_now(enet, 0);
    service_show_all(transport);
    leave_enet(transport);
}
