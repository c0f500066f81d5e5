/* ENet's hosts: opening them, and reading their events and their counters. */
#include "protocol/transport/enet/host.h"

#include "support/containers/bitset.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum {
    BUSY_PEERS_MIN = 16, /* Fewer fit in the socket buffer that ENet asks for. */
    SOCKET_BUFFER_BYTES = 8 * 1024 * 1024
};

static void initialize_enet(void) {
    enet_initialize();
}

static bool add_lane(Adapter *adapter, const ENetAddress *address) {
    ENetHost *host = enet_host_create(address, 1, CHANNEL_COUNT, 0, 0);
    if (!host) return false;
    host->mtu = DATAGRAM_BYTES_MAX;
    host->maximumPacketSize = ENET_PROTOCOL_MAXIMUM_MTU;
    host->maximumWaitingData =
        adapter->listening ? WAITING_BYTES_MAX : WAITING_FROM_SERVER_BYTES_MAX;
    host->intercept = filter_datagram;
    if (adapter->host) {
        enet_socket_destroy(host->socket);
        host->socket = adapter->host->socket;
    } else {
        adapter->host = host;
    }
    Lane *lane = allocate_aligned(sizeof *lane);
    *lane =
        (Lane){.adapter = adapter,
               .index = adapter->lane_count,
               .host = host,
               .own_peer = host->peers,
               .busy_slots = allocate_aligned(BITSET_WORDS(adapter->slots_max) * sizeof(uint64_t))};
    adapter->lanes[adapter->lane_count++] = lane;
    return true;
}

static void configure_socket(const Adapter *adapter, bool has_every_address) {
    ENetSocket socket = adapter->host->socket;
#ifdef IP_PKTINFO
    const void *on = &(int){1};
    if (has_every_address) setsockopt(socket, IPPROTO_IP, IP_PKTINFO, on, sizeof(int));
#endif
    if (adapter->peers_max < BUSY_PEERS_MIN) return;
    enet_socket_set_option(socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);
}

/* ENet makes no host without one, and a simulated network has no use for it. */
static void drop_socket(Adapter *adapter) {
    enet_socket_destroy(adapter->host->socket);
    for (size_t i = 0; i < adapter->lane_count; i++)
        adapter->lanes[i]->host->socket = ENET_SOCKET_NULL;
}

static bool open_lanes(Adapter *adapter, const AdapterOptions *options, Failure *failure) {
    bool binds = options->listen && !options->io;
    ENetAddress address = binds ? address_to_enet(*options->listen) : (ENetAddress){0};
    if (binds && !add_lane(adapter, &address)) {
        const char *cause = strerror(errno);
        return fail(failure, "cannot listen on UDP %s: %s", address_text(*options->listen).text,
                    cause);
    }
    while (adapter->lane_count < CLAMP(options->lanes, 1, TRANSPORT_LANES_MAX))
        if (!add_lane(adapter, NULL))
            return fail(failure, "cannot open a UDP socket: %s", strerror(errno));
    configure_socket(adapter, binds && !address.host);
    if (options->io) drop_socket(adapter);
    service_detect_hooks(adapter);
    return !options->io || adapter->hooks ||
           fail(failure, "this build of ENet cannot run on a simulated network");
}

Adapter *adapter_open(const AdapterOptions *options, Failure *failure) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_enet);

    size_t peers_max =
        CLAMP(options->peers_max, 1, options->listen ? LISTENER_PEERS_MAX : TRANSPORT_PEERS_MAX);
    /* A gateway may have the id of every free slot already, so there is one more slot for each. */
    size_t slots_max = peers_max + (peers_max > TRANSPORT_PEERS_MAX ? TRANSPORT_PEERS_MAX : 0);
    Adapter *adapter = NEW(Adapter);
    *adapter = (Adapter){.calls = options->calls,
                         .transport = options->transport,
                         .now = options->now,
                         .io = options->io ? *options->io : (DatagramIo){0},
                         .listening = options->listen != NULL,
                         .peers = allocate(slots_max, sizeof(ENetPeer)),
                         .slots = allocate(slots_max, sizeof(PeerSlot)),
                         .peers_max = peers_max,
                         .slots_max = slots_max};
    if (open_lanes(adapter, options, failure)) return adapter;
    adapter_close(adapter);
    return NULL;
}

static void take_back_packet(Adapter *adapter) {
    running_lane = adapter->lender;
    enet_packet_destroy(adapter->lent);
    adapter->lent = NULL;
    running_lane = NULL;
}

static void close_lane(Lane *lane) {
    if (lane->adapter->hooks) lane->adapter->hooks->free_lane(lane);
    if (lane->index) lane->host->socket = ENET_SOCKET_NULL;
    lane_show(lane, lane->own_peer, 1);
    enet_host_destroy(lane->host);
    free(lane->busy_slots);
    free(lane);
}

void adapter_close(Adapter *adapter) {
    take_back_packet(adapter);
    for (size_t i = 0; i < adapter->slots_made; i++) peer_table_reset(adapter, &adapter->peers[i]);
    for (size_t i = 0; i < adapter->lane_count; i++) close_lane(adapter->lanes[i]);
    free(adapter->peers);
    free(adapter->slots);
    free(adapter->incoming);
    free(adapter->arrivals.items);
    buffer_free(&adapter->arrival_bytes);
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

static bool take_event(Adapter *adapter, ENetEvent *event) {
    take_back_packet(adapter);
    bool found = false;
    for (size_t i = 0; i < adapter->lane_count && !found; i++) {
        running_lane = adapter->lender = adapter->lanes[i];
        found = enet_host_check_events(running_lane->host, event) > 0;
    }
    running_lane = NULL;
    if (found) adapter->lent = event->packet;
    return found;
}

bool adapter_next_event(Adapter *adapter, AdapterEvent *event) {
    if (packets_next_event(adapter, event)) return true;
    for (ENetEvent next; take_event(adapter, &next);) {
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

int adapter_descriptor(const Adapter *adapter) {
    return (int)adapter->host->socket;
}

bool adapter_is_hooked(const Adapter *adapter) {
    return adapter->hooks;
}

Address adapter_address(const Adapter *adapter) {
    ENetAddress address = {0};
    enet_socket_get_address(adapter->host->socket, &address);
    return address_from_enet(address);
}

/* ENet counts in 32 bits, so each sweep moves its counts here. */
static void take_counts(TransportTotals *totals, ENetHost *host) {
    totals->sent_bytes +=
        host->totalSentData + (uint64_t)host->totalSentPackets * UDP_IP_HEADER_BYTES;
    totals->received_bytes +=
        host->totalReceivedData + (uint64_t)host->totalReceivedPackets * UDP_IP_HEADER_BYTES;
    totals->sent_datagrams += host->totalSentPackets;
    totals->received_datagrams += host->totalReceivedPackets;
    host->totalSentData = host->totalSentPackets = 0;
    host->totalReceivedData = host->totalReceivedPackets = 0;
}

TransportTotals adapter_totals(Adapter *adapter) {
    TransportTotals sum = {0};
    for (size_t i = 0; i < adapter->lane_count; i++) {
        TransportTotals *totals = &adapter->lanes[i]->totals;
        take_counts(totals, adapter->lanes[i]->host);
        sum.sent_bytes += totals->sent_bytes;
        sum.received_bytes += totals->received_bytes;
        sum.sent_datagrams += totals->sent_datagrams;
        sum.received_datagrams += totals->received_datagrams;
    }
    return sum;
}
