/* ENet's host: opening it, and reading its events and its counters. */
#include "protocol/transport/enet/host.h"

#include "support/containers/bitset.h"

#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

enum {
    BUSY_PEERS_MIN = 16, /* Fewer fit in the socket buffer that ENet asks for. */
    SOCKET_BUFFER_BYTES = 8 * 1024 * 1024,
    HALF_OPEN_MS = 2750 /* With the sweep's interval, 3 s. */
};

static void initialize_enet(void) {
    enet_initialize();
}

static void configure_host(Adapter *adapter) {
    ENetHost *host = adapter->host;
    host->mtu = DATAGRAM_BYTES_MAX;
    host->maximumPacketSize = ENET_PROTOCOL_MAXIMUM_MTU;
    host->maximumWaitingData =
        adapter->listening ? WAITING_BYTES_MAX : WAITING_FROM_SERVER_BYTES_MAX;
    host->intercept = filter_datagram;
    service_show_all(adapter);
    if (adapter->peers_max < BUSY_PEERS_MIN) return;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);
}

static void learn_called_addresses(Adapter *adapter) {
#ifdef IP_PKTINFO
    setsockopt(adapter->host->socket, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
#endif
    adapter->called_ips = allocate(adapter->peers_max, sizeof *adapter->called_ips);
}

Adapter *adapter_open(const Address *listen, size_t peers_max, const DatagramIo *io,
                      const AdapterCalls *calls, Transport *transport, const Micros *now,
                      Failure *failure) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_enet);

    peers_max = CLAMP(peers_max, 1, TRANSPORT_PEERS_MAX);
    bool binds = listen && !io;
    ENetAddress address = binds ? address_to_enet(*listen) : (ENetAddress){0};
    ENetHost *host = enet_host_create(binds ? &address : NULL, peers_max, CHANNEL_COUNT, 0, 0);
    if (!host) {
        const char *cause = strerror(errno);
        if (binds)
            failure_set(failure, "cannot listen on UDP %s: %s", address_text(*listen).text, cause);
        else
            failure_set(failure, "cannot open a UDP socket: %s", cause);
        return NULL;
    }
    Adapter *adapter = NEW(Adapter);
    *adapter = (Adapter){.host = host,
                         .calls = calls,
                         .transport = transport,
                         .now = now,
                         .io = io ? *io : (DatagramIo){0},
                         .listening = listen != NULL,
                         .peers_max = peers_max,
                         .slots = host->peers,
                         .slots_in_use = 1,
                         .busy_slots = allocate(BITSET_WORDS(peers_max), sizeof(uint64_t))};
    configure_host(adapter);
    if (binds && !address.host) learn_called_addresses(adapter);
    service_detect_hooks(adapter);
    if (!io || adapter->hooked) return adapter;
    failure_set(failure, "this build of ENet cannot run on a simulated network");
    adapter_close(adapter);
    return NULL;
}

void adapter_close(Adapter *adapter) {
    enet_packet_destroy(adapter->lent);
    adapter->host->peerCount = adapter->peers_max;
    enet_host_destroy(adapter->host);
    free(adapter->called_ips);
    free(adapter->busy_slots);
    free(adapter->batches);
    free(adapter);
}

/* ENet's throttle would drop sync packets behind the pacer's back when the round trip rises. It is
 * set directly, since enet_peer_throttle_configure also sends a command to an unproven address, and
 * only once connected, since ENet fails a connect whose answer does not repeat the peer's values.
 */
static void disable_throttle(ENetPeer *enet) {
    enet->packetThrottleAcceleration = ENET_PEER_PACKET_THROTTLE_SCALE;
    enet->packetThrottleDeceleration = 0;
}

bool adapter_next_event(Adapter *adapter, AdapterEvent *event) {
    for (ENetEvent next; enet_host_check_events(adapter->host, &next) > 0;) {
        enet_packet_destroy(adapter->lent);
        adapter->lent = next.packet;
        *event = (AdapterEvent){
            .type = ADAPTER_DISCONNECTED, .peer = peer_of(next.peer), .enet = next.peer};
        if (next.type == ENET_EVENT_TYPE_CONNECT) {
            disable_throttle(next.peer);
            event->type = ADAPTER_CONNECTED;
            event->address = address_from_enet(next.peer->address);
            event->flags = next.peer->eventData;
            return true;
        }
        if (next.packet) {
            event->type = next.channelID == CHANNEL_STREAM ? ADAPTER_PIECE : ADAPTER_PACKET;
            event->data = next.packet->data;
            event->size_bytes = next.packet->dataLength;
        }
        if (event->peer) return true;
    }
    return false;
}

/* An unanswered connect would hold its slot for 31 s, and draw five times its bytes. */
void adapter_sweep(Adapter *adapter) {
    ENetHost *host = adapter->host;
    size_t slots_in_use = 1;
    for (size_t i = 0; i < host->peerCount; i++) {
        ENetPeer *enet = &host->peers[i];
        /* After the first resend, earliestTimeout is when the answer was first sent. */
        if (enet->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && enet->earliestTimeout &&
            ENET_TIME_DIFFERENCE(host->serviceTime, enet->earliestTimeout) >= HALF_OPEN_MS)
            enet_peer_reset(enet);
        if (enet->state != ENET_PEER_STATE_DISCONNECTED) slots_in_use = i + 1;
    }
    adapter->slots_in_use = slots_in_use;
    service_show_all(adapter);
    adapter_totals(adapter);
}

int adapter_descriptor(const Adapter *adapter) {
    return adapter->host->socket;
}

bool adapter_is_hooked(const Adapter *adapter) {
    return adapter->hooked;
}

Address adapter_address(const Adapter *adapter) {
    ENetAddress address = {0};
    enet_socket_get_address(adapter->host->socket, &address);
    return address_from_enet(address);
}

/* ENet counts in 32 bits, so each sweep moves its counts here. */
TransportTotals adapter_totals(Adapter *adapter) {
    ENetHost *host = adapter->host;
    adapter->totals.sent_bytes +=
        host->totalSentData + (uint64_t)host->totalSentPackets * UDP_IP_HEADER_BYTES;
    adapter->totals.received_bytes +=
        host->totalReceivedData + (uint64_t)host->totalReceivedPackets * UDP_IP_HEADER_BYTES;
    adapter->totals.sent_datagrams += host->totalSentPackets;
    adapter->totals.received_datagrams += host->totalReceivedPackets;
    host->totalSentData = host->totalSentPackets = 0;
    host->totalReceivedData = host->totalReceivedPackets = 0;
    return adapter->totals;
}
