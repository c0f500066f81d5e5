/* The sync channel. Most datagrams hold one packet and nothing else, and ENet's queues would only
 * cost them time. We write and read those ourselves, byte for byte as ENet does. */
#include "protocol/transport/enet/host.h"

#include "support/containers/bitset.h"

#include <assert.h>
#include <string.h>

enum {
    /* ENet would send every 65,536th sequenced packet reliably. */
    PACKET_COMMAND =
        ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
    PEER_PREFETCHED_BYTES = 4 * CACHE_LINE_BYTES
};

typedef struct LoneHeader {
    uint16_t peer;
    ENetProtocolSendUnsequenced command;
} LoneHeader;

static_assert(sizeof(LoneHeader) == ENET_HEADER_BYTES, "it has no padding");

static void queue_packet(Lane *lane, ENetPeer *enet, Bytes packet) {
    Lane *outer = lane_enter(lane);
    ENetPacket *copy = enet_packet_create(packet.data, packet.size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (copy && enet_peer_send(enet, CHANNEL_SYNC, copy) < 0) enet_packet_destroy(copy);
    running_lane = outer;
}

void packets_queue_lone(Lane *lane) {
    queue_packet(lane, lane->lone.to, (Bytes){lane->lone.bytes, lane->lone.size_bytes});
    lane->lone.to = NULL;
}

void packets_send_lone(Lane *lane) {
    LonePacket *lone = &lane->lone;
    ENetPeer *enet = lone->to;
    lone->to = NULL;
    if (!enet || enet->state != ENET_PEER_STATE_CONNECTED) return;
    enet->outgoingUnsequencedGroup++;
    LoneHeader header = {header_for(enet, 0),
                         {.header = {.command = PACKET_COMMAND, .channelID = CHANNEL_SYNC},
                          .unsequencedGroup = ENET_HOST_TO_NET_16(enet->outgoingUnsequencedGroup),
                          .dataLength = ENET_HOST_TO_NET_16((uint16_t)lone->size_bytes)}};
    ENetBuffer parts[] = {{.data = &header, .dataLength = sizeof header},
                          {.data = lone->bytes, .dataLength = lone->size_bytes}};
    Lane *outer = lane_enter(lane);
    service_send_aside(lane, &enet->address, parts);
    running_lane = outer;
}

void channels_send_packet(Channels *channels, Bytes packet) {
    Lane *lane = channels->lane;
    ENetPeer *enet = channels->enet;
    if (lane->lone.to == enet || bitset_has(lane->busy_slots, slot_of(lane->adapter, enet))) {
        service_mark_busy(lane, enet);
        queue_packet(lane, enet, packet);
        return;
    }
    packets_send_lone(lane);
    lane->lone.to = enet;
    lane->lone.size_bytes = packet.size;
    memcpy(lane->lone.bytes, packet.data, packet.size);
}

/* ENet notes each packet in a window, to drop copies. One outside that is left for it to judge. */
static bool note_in_window(ENetPeer *enet, uint16_t group) {
    uint16_t index = group - enet->incomingUnsequencedGroup;
    if (index >= ENET_PEER_UNSEQUENCED_WINDOW_SIZE) return false;
    uint32_t *word = &enet->unsequencedWindow[index / 32], bit = UINT32_C(1) << index % 32;
    bool is_new = !(*word & bit);
    *word |= bit;
    return is_new;
}

bool packets_take_lone(Adapter *adapter, ENetPeer *enet, Bytes datagram) {
    LoneHeader header;
    if (datagram.size <= sizeof header || !adapter->slots[slot_of(adapter, enet)].is_open ||
        enet->state != ENET_PEER_STATE_CONNECTED || !enet_list_empty(&enet->dispatchedCommands))
        return false;
    memcpy(&header, datagram.data, sizeof header);
    Bytes packet = {datagram.data + sizeof header, datagram.size - sizeof header};
    if (ENET_NET_TO_HOST_16(header.peer) !=
            (enet->incomingPeerID | enet->incomingSessionID
                                        << ENET_PROTOCOL_HEADER_SESSION_SHIFT) ||
        header.command.header.command != PACKET_COMMAND ||
        header.command.header.channelID != CHANNEL_SYNC ||
        ENET_NET_TO_HOST_16(header.command.dataLength) != packet.size ||
        !note_in_window(enet, ENET_NET_TO_HOST_16(header.command.unsequencedGroup)))
        return false;
    prefetch(enet->data, PEER_PREFETCHED_BYTES);
    ARRAY_PUSH(adapter->arrivals,
               (LoneArrival){enet->data, adapter->arrival_bytes.size, packet.size});
    buffer_append(&adapter->arrival_bytes, packet.data, packet.size);
    return true;
}

bool packets_next_event(Adapter *adapter, AdapterEvent *event) {
    if (adapter->arrivals_taken == adapter->arrivals.count) {
        adapter->arrivals_taken = adapter->arrivals.count = adapter->arrival_bytes.size = 0;
        return false;
    }
    const LoneArrival *arrival = &adapter->arrivals.items[adapter->arrivals_taken++];
    *event = (AdapterEvent){.type = ADAPTER_PACKET,
                            .peer = arrival->from->peer,
                            .data = adapter->arrival_bytes.data + arrival->offset,
                            .size_bytes = arrival->size_bytes};
    return true;
}
