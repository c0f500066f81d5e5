/* What ENet is allowed to see, and the peers that it holds without telling us. */
#include "protocol/transport/internal.h"

#include <enet/time.h>

enum {
    HALF_OPEN_MAX = 1024,
    HALF_OPEN_MS = 2750, /* With the sweep's interval, 3 s. */
    ENET_PROCESS = 0,
    ENET_DROP = 1,
};

typedef struct Contents {
    bool acceptable;
    bool connects;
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

/* ENet scans `peerCount` slots several times in each call and fills them from the front. So we show
 * it only those in use, and one more for each that connects. */
void filter_make_room(Transport *transport) {
    transport->host->peerCount = MIN(transport->host->peerCount + 1, transport->peers_max);
}

int filter_datagram(ENetHost *host, ENetEvent *event) {
    (void)event;
    Transport *transport = running_transport;
    Contents contents = inspect((Bytes){host->receivedData, host->receivedDataLength});
    if (!contents.acceptable) return ENET_DROP;
    if (!contents.connects) return ENET_PROCESS;
    if (!transport->listening || transport->half_open_count >= HALF_OPEN_MAX) return ENET_DROP;
    transport->half_open_count++;
    filter_make_room(transport);
    return ENET_PROCESS;
}

/* An unanswered connect would hold its slot for 31 s, and draw five times its bytes. */
void filter_sweep(Transport *transport) {
    ENetHost *host = transport->host;
    size_t slots_in_use = 1;
    transport->half_open_count = 0;
    for (size_t i = 0; i < host->peerCount; i++) {
        ENetPeer *enet = &host->peers[i];
        /* After the first resend, earliestTimeout is when the answer was first sent. */
        if (enet->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && enet->earliestTimeout &&
            ENET_TIME_DIFFERENCE(host->serviceTime, enet->earliestTimeout) >= HALF_OPEN_MS)
            enet_peer_reset(enet);
        transport->half_open_count += enet->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
        if (enet->state != ENET_PEER_STATE_DISCONNECTED) slots_in_use = i + 1;
    }
    host->peerCount = slots_in_use;
}
