/* A UDP socket that answers from the address that it was asked at, even when it listens on all. */
#pragma once

#include "support/address.h"
#include "support/buffer.h"

typedef struct UdpPath {
    SocketAddress local, remote;
} UdpPath;

typedef struct UdpSocket {
    int fd;
    Address address; /* With the real port. */
} UdpSocket;

bool udp_socket_open(UdpSocket *udp, Address address, Failure *failure);

/* The datagram's size, or -1 if none waits. */
ssize_t udp_socket_receive(const UdpSocket *udp, uint8_t *bytes, size_t capacity, UdpPath *path);

/* A failure is only more loss. */
void udp_socket_send(const UdpSocket *udp, Bytes datagram, const UdpPath *path);
