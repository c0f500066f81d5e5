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

/* One that was refused counts until it has gone, so it cannot hold slots by never finishing. */
static bool is_unopened(const Adapter *adapter, const ENetPeer *enet) {
    return enet->state != ENET_PEER_STATE_DISCONNECTED &&
           (!enet->data || !adapter->calls->is_open(peer_of(enet)));
}

static bool is_sender(const ENetHost *host, const ENetPeer *enet) {
    return enet->address.port == host->receivedAddress.port &&
           enet->address.host == host->receivedAddress.host;
}

static void send_aside(ENetHost *host, const ENetAddress *to, const ENetBuffer parts[2]) {
    int sent_bytes = enet_socket_send(host->socket, to, parts, 2);
    if (sent_bytes <= 0) return;
    host->totalSentData += sent_bytes;
    host->totalSentPackets++;
}

/* A hasty caller that sends this much to a half-open peer has missed our answer, or we its ack, and
 * ENet would wait half a second. What it sent pays for the answer. */
static void answer_again(ENetHost *host, ENetPeer *enet) {
    if (enet->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT ||
        !(enet->eventData & CONNECT_HASTY) || !is_sender(host, enet) ||
        enet_list_empty(&enet->sentReliableCommands) ||
        host->receivedDataLength < sizeof(ENetProtocolHeader) + sizeof(ENetProtocolVerifyConnect))
        return;
    ENetOutgoingCommand *answer =
        (ENetOutgoingCommand *)enet_list_begin(&enet->sentReliableCommands);
    ENetProtocolHeader header = {
        .peerID = ENET_HOST_TO_NET_16(
            (uint16_t)(enet->outgoingPeerID |
                       enet->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT |
                       ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)),
        .sentTime = ENET_HOST_TO_NET_16((uint16_t)host->serviceTime)};
    ENetBuffer parts[] = {
        {.data = &header, .dataLength = sizeof header},
        {.data = &answer->command, .dataLength = sizeof(ENetProtocolVerifyConnect)}};
    send_aside(host, &enet->address, parts);
}

/* The notice that a datagram was for no connection of ours: this header, then the datagram's own.
 * ENet drops it as compressed, and it is too small to be worth reflecting. */
static const uint8_t DISOWNING[] = {
    (ENET_PROTOCOL_HEADER_FLAG_COMPRESSED | ENET_PROTOCOL_MAXIMUM_PEER_ID) >> 8, 0xFF};

static size_t session_of(const uint8_t *header) {
    return (read_u16(header) & ENET_PROTOCOL_HEADER_SESSION_MASK) >>
           ENET_PROTOCOL_HEADER_SESSION_SHIFT;
}

static size_t slot_of(const uint8_t *header) {
    return read_u16(header) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

static bool knows_sender(const Adapter *adapter, size_t slot) {
    const ENetHost *host = adapter->host;
    const ENetPeer *enet = slot < adapter->slots_in_use ? &adapter->slots[slot] : NULL;
    return enet && enet->state != ENET_PEER_STATE_DISCONNECTED && is_sender(host, enet) &&
           enet->incomingSessionID == session_of(host->receivedData);
}

/* Without this, the clients of a restarted server would wait out their timeout. */
static void disown_sender(ENetHost *host) {
    ENetBuffer parts[] = {{.data = (void *)DISOWNING, .dataLength = sizeof DISOWNING},
                          {.data = host->receivedData, .dataLength = 2}};
    send_aside(host, &host->receivedAddress, parts);
}

static void take_disowning(const Adapter *adapter, Bytes datagram) {
    if (datagram.size != sizeof DISOWNING + 2 ||
        memcmp(datagram.data, DISOWNING, sizeof DISOWNING) != 0)
        return;
    const uint8_t *header = datagram.data + sizeof DISOWNING;
    for (size_t i = 0; i < adapter->slots_in_use; i++) {
        ENetPeer *enet = &adapter->slots[i];
        if (enet->data && is_sender(adapter->host, enet) &&
            enet->outgoingPeerID == slot_of(header) &&
            enet->outgoingSessionID == session_of(header))
            ((Channels *)enet->data)->disowned = true;
    }
}

static void meet_again(Adapter *adapter, ENetPeer *enet, const ENetProtocolConnect *connect) {
    if (enet->outgoingPeerID != ENET_NET_TO_HOST_16(connect->outgoingPeerID) ||
        !is_sender(adapter->host, enet))
        return;
    if (enet->connectID == connect->connectID)
        answer_again(adapter->host, enet);
    else if (enet->data)
        adapter->calls->on_redial(peer_of(enet));
}

/* A client that is dropped here tries again by itself, a few times a second. */
static bool admit_connect(Adapter *adapter, const ENetProtocolConnect *connect) {
    ENetHost *host = adapter->host;
    size_t all = 0, from_here = 0, free_slot = host->peerCount;
    for (size_t i = host->peerCount; i--;) {
        ENetPeer *enet = &host->peers[i];
        meet_again(adapter, enet, connect);
        if (enet->state == ENET_PEER_STATE_DISCONNECTED) free_slot = i;
        all += is_unopened(adapter, enet);
        from_here += is_unopened(adapter, enet) && enet->address.host == host->receivedAddress.host;
    }
    if (free_slot == adapter->peers_max ||
        !adapter->calls->admits(adapter->transport, ip_from_v4(host->receivedAddress.host), all,
                                from_here))
        return false;
    if (free_slot == host->peerCount) service_show_one_more(adapter);
    if (adapter->called_ips) adapter->called_ips[free_slot] = adapter->called_ip;
    service_mark_busy(adapter, &adapter->slots[free_slot]);
    return true;
}

/* While it dials, ENet believes whatever was meant for the slot's last connection, and gives up.
 * The answer to each abandoned attempt would then end the next one, for ever. */
static bool is_stale(const ENetPeer *enet, const Contents *contents) {
    return enet->state == ENET_PEER_STATE_CONNECTING &&
           (!contents->answer || contents->answer->connectID != enet->connectID);
}

int filter_datagram(ENetHost *host, ENetEvent *event) {
    (void)event;
    Adapter *adapter = running_adapter;
    Bytes datagram = {host->receivedData, host->receivedDataLength};
    Contents contents = inspect(datagram);
    if (!adapter->listening) take_disowning(adapter, datagram);
    /* A connect costs a scan of all peers and draws an answer, so each needs its own datagram. */
    if (!contents.acceptable || (contents.connect && adapter->reads_bundle)) return ENET_DROP;
    service_show_all(adapter);
    size_t slot = slot_of(datagram.data);
    if (adapter->listening && contents.expects_peer && !knows_sender(adapter, slot))
        disown_sender(host);
    if (slot < adapter->slots_in_use) {
        ENetPeer *enet = &adapter->slots[slot];
        if (is_stale(enet, &contents)) return ENET_DROP;
        if (adapter->reads_bundle && enet->data && is_sender(host, enet))
            ((Channels *)enet->data)->takes_bundles = true;
        if (!contents.connect) answer_again(host, enet);
        if (contents.needs_answer) service_mark_busy(adapter, enet);
    }
    return !contents.connect || (adapter->listening && admit_connect(adapter, contents.connect))
               ? ENET_PROCESS
               : ENET_DROP;
}
