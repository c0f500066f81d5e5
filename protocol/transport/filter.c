/* What ENet is allowed to see, and the peers that it holds without telling us. */
#include "protocol/transport/internal.h"

#include "support/client_ip.h"

#include <enet/time.h>

enum {
    HANDSHAKES_MAX = 1024,
    HANDSHAKES_PER_ADDRESS_MAX = 32,
    HALF_OPEN_MS = 2750, /* With the sweep's interval, 3 s. */
    ENET_PROCESS = 0,
    ENET_DROP = 1,
};

typedef struct Contents {
    bool acceptable;
    bool connects;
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
        case ENET_PROTOCOL_COMMAND_CONNECT: contents.connects = true; break;
        case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
        case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED: at += read_u16(datagram.data + at - 2); break;
        /* One datagram of fragment headers makes ENet allocate megabytes. */
        case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT: return refused;
        default: break;
        }
    }
    return at == datagram.size ? contents : refused;
}

/* ENet fills its slots from the front, so we show it only those in use, and one more for each that
 * connects. */
void filter_make_room(Transport *transport) {
    transport->slots_in_use = MIN(transport->slots_in_use + 1, transport->peers_max);
    service_show_all(transport);
}

void transport_exempt(Transport *transport, Address address) {
    transport->exempt_ips[transport->exemptions_made++ % EXEMPT_ADDRESSES_MAX] = address.ip;
}

static bool is_exempt(const Transport *transport, uint32_t ip) {
    for (size_t i = 0; i < MIN(transport->exemptions_made, EXEMPT_ADDRESSES_MAX); i++)
        if (transport->exempt_ips[i] == ip) return true;
    return !transport->limits_loopback && client_ip_is_loopback(client_ip_from_v4(ip));
}

/* One that was refused counts until it has gone, so it cannot hold slots by never finishing. */
static bool is_uncounted(const ENetPeer *enet) {
    const Peer *peer = enet->data;
    return enet->state != ENET_PEER_STATE_DISCONNECTED && (!peer || peer->state != PEER_OPEN);
}

/* A client that is dropped here tries again by itself, a few times a second. */
static bool admit_connect(Transport *transport) {
    const ENetHost *host = transport->host;
    size_t all = 0, from_here = 0, free_slot = host->peerCount;
    for (size_t i = host->peerCount; i--;) {
        const ENetPeer *enet = &host->peers[i];
        if (enet->state == ENET_PEER_STATE_DISCONNECTED) free_slot = i;
        all += is_uncounted(enet);
        from_here += is_uncounted(enet) && enet->address.host == host->receivedAddress.host;
    }
    if (all >= HANDSHAKES_MAX || free_slot == transport->peers_max ||
        (from_here >= HANDSHAKES_PER_ADDRESS_MAX &&
         !is_exempt(transport, host->receivedAddress.host)))
        return false;
    if (free_slot == host->peerCount) filter_make_room(transport);
    if (transport->called_ips) transport->called_ips[free_slot] = transport->called_ip;
    service_mark_busy(transport, &transport->slots[free_slot]);
    return true;
}

int filter_datagram(ENetHost *host, ENetEvent *event) {
    (void)event;
    Transport *transport = running_transport;
    Contents contents = inspect((Bytes){host->receivedData, host->receivedDataLength});
    if (!contents.acceptable) return ENET_DROP;
    service_show_all(transport);
    size_t slot = read_u16(host->receivedData) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (contents.needs_answer && slot < transport->slots_in_use)
        service_mark_busy(transport, &transport->slots[slot]);
    return !contents.connects || (transport->listening && admit_connect(transport)) ? ENET_PROCESS
                                                                                    : ENET_DROP;
}

/* An unanswered connect would hold its slot for 31 s, and draw five times its bytes. */
void filter_sweep(Transport *transport) {
    ENetHost *host = transport->host;
    size_t slots_in_use = 1;
    for (size_t i = 0; i < host->peerCount; i++) {
        ENetPeer *enet = &host->peers[i];
        /* After the first resend, earliestTimeout is when the answer was first sent. */
        if (enet->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && enet->earliestTimeout &&
            ENET_TIME_DIFFERENCE(host->serviceTime, enet->earliestTimeout) >= HALF_OPEN_MS)
            enet_peer_reset(enet);
        if (enet->state != ENET_PEER_STATE_DISCONNECTED) slots_in_use = i + 1;
    }
    transport->slots_in_use = slots_in_use;
    service_show_all(transport);
}
