/* An Address as the system's socket calls take it. */
#pragma once

#include "support/address.h"

#include <netinet/in.h>

typedef struct SocketAddress {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t size_bytes;
} SocketAddress;

/* IPv4 gets a socket of its own kind, since a machine may have no IPv6 at all. */
SocketAddress address_to_socket(Address address);
Address address_from_socket(const SocketAddress *socket);
