/* Shared by the adapter's own files. */
#pragma once

#include "protocol/bounds.h"
#include "protocol/transport/enet/adapter.h"
#include "support/memory.h"

#include <enet/enet.h>
#include <enet/time.h>

enum {
    CHANNEL_STREAM,
    CHANNEL_SYNC,
    CHANNEL_COUNT
};

/* The newest packet, while it is all that its peer has to send. */
typedef struct LonePacket {
    ENetPeer *to; /* NULL if there is none. */
    size_t size_bytes;
    uint8_t bytes[PACKET_BYTES_MAX];
} LonePacket;

/* A packet that came alone. */
typedef struct LoneArrival {
    const Channels *from;
    size_t offset, size_bytes;
} LoneArrival;

/* A share of the peers, with all that sending to them writes, so that it takes no lock. */
typedef struct Lane {
    Adapter *adapter;
    size_t index;
    ENetHost *host;       /* On the adapter's one socket. It is shown peers as it needs them. */
    ENetPeer *own_peer;   /* ENet makes no host without one. */
    uint64_t *busy_slots; /* A bitset: those with something to send, or to send again. */
    TransportTotals totals;
    struct Outgoing *outgoing; /* Both belong to the hooks. */
    struct Pool *pool;
    LonePacket lone;
} Lane;

/* What we know of one of ENet's peers. It is small, so that all can be searched quickly. */
typedef struct PeerSlot {
    ENetAddress address; /* Of its last connection. */
    uint32_t called_ip;  /* On a host with several addresses, replies must come from this one. */
    uint16_t remote_id;  /* Only while it is open. */
    bool is_open;
} PeerSlot;

typedef struct Hooks {
    void (*send_outgoing)(Lane *lane);
    void (*free_lane)(Lane *lane);
} Hooks;

struct Adapter {
    const AdapterCalls *calls;
    Transport *transport;
    const Micros *now;
    DatagramIo io;
    const Hooks *hooks; /* NULL if they have not taken effect. */
    bool detects_hooks, listening;

    ENetHost *host; /* The first lane's, which reads for all. */
    Lane *lanes[TRANSPORT_LANES_MAX];
    size_t lane_count;

    ENetPeer *peers; /* Both are by slot. */
    PeerSlot *slots;
    size_t peers_max, slots_max;
    size_t slots_made;   /* The memory above these has never been touched. */
    size_t slots_in_use; /* None above these. */

    bool deaf; /* The hooks give ENet no datagram. */
    struct Incoming *incoming;
    bool reads_bundle; /* The datagram being read came in one. */
    Bytes bundle_rest;
    uint32_t called_ip; /* Of the datagram being read; 0 where it is not known. */

    ARRAY(LoneArrival) arrivals; /* Of the last read. They are older than their peers' events. */
    Buffer arrival_bytes;
    size_t arrivals_taken;

    ENetPacket *lent; /* Behind the last event. */
    Lane *lender;
};

/* ENet's callbacks carry no context. This is set while one of our calls into ENet runs. */
extern _Thread_local Lane *running_lane;

/* Returns what to put back afterwards, since ENet's callbacks may call it in turn. */
static inline Lane *lane_enter(Lane *lane) {
    Lane *outer = running_lane;
    running_lane = lane;
    return outer;
}

static inline void lane_show(const Lane *lane, ENetPeer *first, size_t count) {
    lane->host->peers = first;
    lane->host->peerCount = count;
}

static inline size_t slot_of(const Adapter *adapter, const ENetPeer *enet) {
    return (size_t)(enet - adapter->peers);
}

static inline bool enet_address_equal(ENetAddress a, ENetAddress b) {
    return a.host == b.host && a.port == b.port;
}

static inline enet_uint32 now_ms(const Adapter *adapter) {
    return (enet_uint32)(*adapter->now / 1000);
}

static inline Peer *peer_of(const ENetPeer *enet) {
    return enet->data ? ((Channels *)enet->data)->peer : NULL;
}

/* The first two bytes of what we send to it, in the network's order. */
static inline uint16_t header_for(const ENetPeer *enet, unsigned flags) {
    return ENET_HOST_TO_NET_16(
        (uint16_t)(enet->outgoingPeerID |
                   enet->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT | flags));
}

static inline Address address_from_enet(ENetAddress address) {
    return (Address){ip_from_v4(address.host), address.port};
}

static inline ENetAddress address_to_enet(Address address) {
    return (ENetAddress){ip_to_v4(address.ip), address.port};
}

/* peer_table.c */
Lane *peer_table_lane(const Adapter *adapter, const ENetPeer *enet);
ENetPeer *peer_table_find(const Adapter *adapter, ENetAddress address, size_t id); /* Or NULL. */
ENetPeer *peer_table_take(Adapter *adapter, ENetAddress address); /* NULL if none is free. */
void peer_table_reset(Adapter *adapter, ENetPeer *enet);

/* packets.c */
void packets_send_lone(Lane *lane);
void packets_queue_lone(Lane *lane); /* Gives it to ENet after all. */
bool packets_take_lone(Adapter *adapter, ENetPeer *enet, Bytes datagram); /* Or it is ENet's. */
bool packets_next_event(Adapter *adapter, AdapterEvent *event);

/* service.c */
void service_send_aside(const Lane *lane, const ENetAddress *to, const ENetBuffer parts[2]);
void service_detect_hooks(Adapter *adapter);

/* Whatever gives ENet work for a peer must call this first. */
void service_mark_busy(Lane *lane, const ENetPeer *enet);

/* filter.c */
int filter_datagram(ENetHost *host, ENetEvent *event);
