/* What ENet is allowed to see, and the datagrams that we answer in its place. */
#include "protocol/transport/enet/host.h"

#include <string.h>

enum {
    ENET_PROCESS = 0,
    ENET_DROP = 1,
};

typedef struct Contents {
    bool acceptable;
    /* ENet packs these structs, so any address will do. */
    const ENetProtocolConnect *connect;
    const ENetProtocolVerifyConnect *answer;
    bool expects_peer; /* It has a ping or a packet, so its sender thinks that it is connected. */
    bool needs_answer; /* Or changes what ENet has to send: anything but sync packets. */
} Contents;

static size_t read_u16(const uint8_t *at) {
    return (size_t)at[0] << 8 | at[1];
}

static Contents inspect(Bytes datagram) {
    const Contents refused = {0};
    if (datagram.size < 2 || read_u16(datagram.data) & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED)
        return refused;
    Contents contents = {.acceptable = true};
    size_t at = read_u16(datagram.data) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    while (at < datagram.size) {
        uint8_t command = datagram.data[at] & ENET_PROTOCOL_COMMAND_MASK;
        if (command == ENET_PROTOCOL_COMMAND_NONE || command >= ENET_PROTOCOL_COMMAND_COUNT)
            return refused;
        contents.needs_answer |= datagram.data[at] != (ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED |
                                                       ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED);
        at += enet_protocol_command_size(command);
        if (at > datagram.size) return refused;
        switch (command) {
        case ENET_PROTOCOL_COMMAND_CONNECT:
            contents.connect = (const void *)(datagram.data + at - sizeof *contents.connect);
            break;
        case ENET_PROTOCOL_COMMAND_VERIFY_CONNECT:
            contents.answer = (const void *)(datagram.data + at - sizeof *contents.answer);
            break;
        case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
        case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
            at += read_u16(datagram.data + at - 2);
            contents.expects_peer = true;
            break;
        case ENET_PROTOCOL_COMMAND_PING: contents.expects_peer = true; break;
        /* One datagram of fragment headers makes ENet allocate megabytes. */
        case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT: return refused;
        default: break;
        }
    }
    return at == datagram.size ? contents : refused;
}

/* A hasty caller that sends this much to a half-open peer has missed our answer, or we its ack, and
 * ENet would wait half a second. What it sent pays for the answer. */
static void answer_again(ENetHost *host, ENetPeer *enet) {
    if (enet->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT ||
        !(enet->eventData & CONNECT_HASTY) || enet_list_empty(&enet->sentReliableCommands) ||
        host->receivedDataLength < sizeof(ENetProtocolHeader) + sizeof(ENetProtocolVerifyConnect))
        return;
    ENetOutgoingCommand *answer =
        (ENetOutgoingCommand *)enet_list_begin(&enet->sentReliableCommands);
    ENetProtocolHeader header = {.peerID = header_for(enet, ENET_PROTOCOL_HEADER_FLAG_SENT_TIME),
                                 .sentTime = ENET_HOST_TO_NET_16((uint16_t)host->serviceTime)};
    ENetBuffer parts[] = {
        {.data = &header, .dataLength = sizeof header},
        {.data = &answer->command, .dataLength = sizeof(ENetProtocolVerifyConnect)}};
    service_send_aside(running_lane, &enet->address, parts);
}

/* The notice that a datagram was for no connection of ours: this header, then the datagram's own.
 * ENet drops it as compressed, and it is too small to be worth reflecting. */
static const uint8_t DISOWNING[] = {
    (ENET_PROTOCOL_HEADER_FLAG_COMPRESSED | ENET_PROTOCOL_MAXIMUM_PEER_ID) >> 8, 0xFF};

static size_t session_of(const uint8_t *header) {
    return (read_u16(header) & ENET_PROTOCOL_HEADER_SESSION_MASK) >>
           ENET_PROTOCOL_HEADER_SESSION_SHIFT;
}

static size_t id_of(const uint8_t *header) {
    return read_u16(header) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

/* Without this, the clients of a restarted server would wait out their timeout. */
static void disown_sender(ENetHost *host) {
    ENetBuffer parts[] = {{.data = (void *)DISOWNING, .dataLength = sizeof DISOWNING},
                          {.data = host->receivedData, .dataLength = 2}};
    service_send_aside(running_lane, &host->receivedAddress, parts);
}

/* Returns whether it is such a notice, from an address that we have dialled. */
static bool take_disowning(const Adapter *adapter, Bytes datagram) {
    if (datagram.size != sizeof DISOWNING + 2 ||
        memcmp(datagram.data, DISOWNING, sizeof DISOWNING) != 0)
        return false;
    const uint8_t *header = datagram.data + sizeof DISOWNING;
    bool is_known = false;
    for (size_t i = 0; i < adapter->slots_in_use; i++) {
        const PeerSlot *slot = &adapter->slots[i];
        if (!enet_address_equal(slot->address, adapter->host->receivedAddress)) continue;
        is_known = true;
        if (slot->is_open && slot->remote_id != id_of(header)) continue;
        const ENetPeer *enet = &adapter->peers[i];
        if (enet->data && enet->outgoingPeerID == id_of(header) &&
            enet->outgoingSessionID == session_of(header))
            ((Channels *)enet->data)->disowned = true;
    }
    return is_known;
}

/* Returns whether the connect is the one that this peer came by. */
static bool meet_again(Adapter *adapter, ENetPeer *enet, const ENetProtocolConnect *connect) {
    if (enet->outgoingPeerID != ENET_NET_TO_HOST_16(connect->outgoingPeerID)) return false;
    if (enet->connectID == connect->connectID) {
        answer_again(adapter->host, enet);
        return true;
    }
    if (enet->data) adapter->calls->on_redial(peer_of(enet));
    return false;
}

/* One that was refused counts as unopened until it has gone, so it cannot hold slots by never
 * finishing. A client that is dropped here tries again by itself, a few times a second. */
static bool has_room(Adapter *adapter, const ENetProtocolConnect *connect) {
    ENetAddress sender = adapter->host->receivedAddress;
    uint16_t remote_id = ENET_NET_TO_HOST_16(connect->outgoingPeerID);
    size_t open = 0, unopened = 0, unopened_here = 0;
    for (size_t i = 0; i < adapter->slots_in_use; i++) {
        const PeerSlot *slot = &adapter->slots[i];
        ENetPeer *enet = &adapter->peers[i];
        if ((!slot->is_open || slot->remote_id == remote_id) &&
            enet_address_equal(slot->address, sender) && meet_again(adapter, enet, connect))
            return false;
        if (slot->is_open) {
            open++;
        } else if (enet->state != ENET_PEER_STATE_DISCONNECTED) {
            unopened++;
            unopened_here += slot->address.host == sender.host;
        }
    }
    return open + unopened < adapter->peers_max &&
           adapter->calls->admits(adapter->transport, ip_from_v4(sender.host), unopened,
                                  unopened_here);
}

/* A connect costs a scan of all slots and draws an answer, so each needs its own datagram. */
static bool admit_connect(Adapter *adapter, const ENetProtocolConnect *connect) {
    ENetHost *host = adapter->host;
    if (!adapter->listening || adapter->reads_bundle ||
        id_of(host->receivedData) != ENET_PROTOCOL_MAXIMUM_PEER_ID || !has_room(adapter, connect))
        return false;
    ENetPeer *enet = peer_table_take(adapter, host->receivedAddress);
    if (!enet) return false;
    adapter->slots[slot_of(adapter, enet)].called_ip = adapter->called_ip;
    running_lane = peer_table_lane(adapter, enet);
    service_mark_busy(running_lane, enet);
    lane_show(adapter->lanes[0], enet, 1);
    return true;
}

/* While it dials, ENet believes whatever was meant for the slot's last connection, and gives up.
 * The answer to each abandoned attempt would then end the next one, for ever. */
static bool is_stale(const ENetPeer *enet, const Contents *contents) {
    return enet->state == ENET_PEER_STATE_CONNECTING &&
           (!contents->answer || contents->answer->connectID != enet->connectID);
}

/* ENet takes the id as an index into the peers that it is shown. */
static bool admit_for_peer(Adapter *adapter, const Contents *contents) {
    ENetHost *host = adapter->host;
    size_t id = id_of(host->receivedData);
    ENetPeer *enet = peer_table_find(adapter, host->receivedAddress, id);
    if (adapter->listening && contents->expects_peer &&
        (!enet || enet->incomingSessionID != session_of(host->receivedData)))
        disown_sender(host);
    if (!enet || is_stale(enet, contents)) return false;
    running_lane = peer_table_lane(adapter, enet);
    if (!adapter->listening && adapter->reads_bundle && enet->data)
        ((Channels *)enet->data)->takes_bundles = true;
    if (packets_take_lone(adapter, enet, (Bytes){host->receivedData, host->receivedDataLength}))
        return false;
    answer_again(host, enet);
    if (contents->needs_answer) service_mark_busy(running_lane, enet);
    lane_show(adapter->lanes[0], enet - id, id + 1);
    return true;
}

int filter_datagram(ENetHost *host, ENetEvent *event) {
    (void)event;
    Adapter *adapter = running_lane->adapter;
    running_lane = adapter->lanes[0];
    Bytes datagram = {host->receivedData, host->receivedDataLength};
    Contents contents = inspect(datagram);
    if (!adapter->listening && take_disowning(adapter, datagram)) return ENET_DROP;
    if (!contents.acceptable) {
        /* Or one bundle of rubbish would cost as much as hundreds of datagrams. */
        adapter->bundle_rest = (Bytes){0};
        return ENET_DROP;
    }
    bool admitted = contents.connect ? admit_connect(adapter, contents.connect)
                                     : admit_for_peer(adapter, &contents);
    return admitted ? ENET_PROCESS : ENET_DROP;
}
