/* More peers on one socket than ENet's 12 bits can number.
 *
 * All of ENet's peers lie in one array of ours, where the ids repeat every 4,095 slots. No address
 * is given an id twice, so a datagram's id and its sender name one slot.
 */
#include "protocol/transport/enet/host.h"

enum {
    IDS = ENET_PROTOCOL_MAXIMUM_PEER_ID, /* That one itself is a connect's. */
    HALF_OPEN_MS = 2750                  /* With the sweep's interval, 3 s. */
};

/* Steps of the golden ratio spread any run of slots evenly, and every second or third one too. */
Lane *peer_table_lane(const Adapter *adapter, const ENetPeer *enet) {
    uint32_t fraction = (uint32_t)slot_of(adapter, enet) * UINT32_C(0x9E3779B9);
    return adapter->lanes[(uint64_t)fraction * adapter->lane_count >> 32];
}

ENetPeer *peer_table_find(const Adapter *adapter, ENetAddress address, size_t id) {
    for (size_t slot = id; id < IDS && slot < adapter->slots_in_use; slot += IDS)
        if (enet_address_equal(adapter->slots[slot].address, address) &&
            adapter->peers[slot].state != ENET_PEER_STATE_DISCONNECTED)
            return &adapter->peers[slot];
    return NULL;
}

void peer_table_reset(Adapter *adapter, ENetPeer *enet) {
    Lane *outer = lane_enter(peer_table_lane(adapter, enet));
    enet_peer_reset(enet);
    running_lane = outer;
    enet->data = NULL; /* A reset keeps it. */
    adapter->slots[slot_of(adapter, enet)].is_open = false;
}

/* This is what enet_host_create does for each of its own. */
static void make_next_slot(Adapter *adapter) {
    ENetPeer *enet = &adapter->peers[adapter->slots_made];
    enet->host = peer_table_lane(adapter, enet)->host;
    enet->incomingPeerID = (enet_uint16)(adapter->slots_made++ % IDS);
    enet->outgoingSessionID = enet->incomingSessionID = 0xFF;
    enet_list_clear(&enet->acknowledgements);
    enet_list_clear(&enet->sentReliableCommands);
    enet_list_clear(&enet->outgoingCommands);
    enet_list_clear(&enet->dispatchedCommands);
#if ENET_VERSION >= ENET_VERSION_CREATE(1, 3, 18)
    enet_list_clear(&enet->outgoingSendReliableCommands);
#else
    enet_list_clear(&enet->sentUnreliableCommands);
#endif
    peer_table_reset(adapter, enet);
}

ENetPeer *peer_table_take(Adapter *adapter, ENetAddress address) {
    for (size_t slot = 0; slot < adapter->slots_max; slot++) {
        if (slot == adapter->slots_made) make_next_slot(adapter);
        if (adapter->slots[slot].is_open ||
            adapter->peers[slot].state != ENET_PEER_STATE_DISCONNECTED ||
            peer_table_find(adapter, address, slot % IDS))
            continue;
        adapter->slots[slot] = (PeerSlot){.address = address};
        adapter->slots_in_use = MAX(adapter->slots_in_use, slot + 1);
        return &adapter->peers[slot];
    }
    return NULL;
}

/* An unanswered connect would hold its slot for 31 s, and draw five times its bytes. After the
 * first resend, earliestTimeout is when the answer was first sent. */
static bool is_left_half_open(const Adapter *adapter, const ENetPeer *enet) {
    return enet->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && enet->earliestTimeout &&
           ENET_TIME_DIFFERENCE(adapter->host->serviceTime, enet->earliestTimeout) >= HALF_OPEN_MS;
}

void adapter_sweep(Adapter *adapter) {
    size_t slots_in_use = 0;
    for (size_t slot = 0; slot < adapter->slots_in_use; slot++) {
        ENetPeer *enet = &adapter->peers[slot];
        bool is_open = adapter->slots[slot].is_open;
        if (!is_open && is_left_half_open(adapter, enet)) peer_table_reset(adapter, enet);
        if (is_open || enet->state != ENET_PEER_STATE_DISCONNECTED) slots_in_use = slot + 1;
    }
    adapter->slots_in_use = slots_in_use;
    adapter_totals(adapter);
}
