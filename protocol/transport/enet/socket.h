/* The little of the adapter that shows through the transport. */
#pragma once

#include "support/address.h"
#include "support/buffer.h"

enum {
    TRANSPORT_PEERS_MAX = 4095, /* Between two sockets, since ENet's peer ids have 12 bits. */
    LISTENER_PEERS_MAX = 65535, /* From all sockets together. */
    TRANSPORT_LANES_MAX = 64
};

typedef struct Transport Transport;
typedef struct Peer Peer;

/* Takes the place of the socket, to run the real ENet on a simulated network. */
typedef struct DatagramIo {
    void (*send)(void *context, Address to, Bytes datagram);
    bool (*receive)(void *context, Address *from, Bytes *datagram);
    void *context;
} DatagramIo;

typedef struct TransportTotals {
    uint64_t sent_bytes, received_bytes; /* With UDP and IP headers. */
    uint64_t sent_datagrams, received_datagrams;
} TransportTotals;
