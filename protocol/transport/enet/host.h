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

struct Adapter {
    ENetHost *host;
    const AdapterCalls *calls;
    Transport *transport;
    const Micros *now;
    DatagramIo io;
    bool listening, hooked;
    size_t peers_max;
    ENetPeer *slots;         /* All of ENet's peers, whichever the host shows. */
    size_t slots_in_use;     /* None above these. */
    uint64_t *busy_slots;    /* A bitset: those with something to send, or to send again. */
    bool deaf;               /* The hooks give ENet no datagram. */
    struct Batches *batches; /* Both are set by the hooks. */
    void (*send_batch)(Adapter *adapter);
    bool reads_bundle; /* The datagram being read came in one. */
    Bytes bundle_rest;

    /* On a host with several addresses, replies must come from the one that was called. */
    uint32_t called_ip;   /* Of the datagram being read; 0 where it is not known. */
    uint32_t *called_ips; /* By ENet's slot. NULL unless it listens on every address. */

    ENetPacket *lent; /* Behind the last event. */
    TransportTotals totals;
};

/* ENet's callbacks carry no context. This is set while one of our calls into ENet runs. */
extern _Thread_local Adapter *running_adapter;

static inline enet_uint32 now_ms(const Adapter *adapter) {
    return (enet_uint32)(*adapter->now / 1000);
}

static inline Peer *peer_of(const ENetPeer *enet) {
    return enet->data ? ((Channels *)enet->data)->peer : NULL;
}

static inline Address address_from_enet(ENetAddress address) {
    return (Address){ip_from_v4(address.host), address.port};
}

static inline ENetAddress address_to_enet(Address address) {
    return (ENetAddress){ip_to_v4(address.ip), address.port};
}

/* service.c */
void service_detect_hooks(Adapter *adapter);
void service_show_all(Adapter *adapter);
void service_show_one_more(Adapter *adapter);

/* Whatever gives ENet work for a peer must call this. */
void service_mark_busy(Adapter *adapter, const ENetPeer *enet);

/* filter.c */
int filter_datagram(ENetHost *host, ENetEvent *event);
