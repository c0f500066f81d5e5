/* An end of a TCP connection. Unlike an Address, which is ENet's, it may be IPv6. */
#pragma once

#include "support/address.h"
#include "support/client_ip.h"

#include <netinet/in.h>

typedef struct Endpoint {
    ClientIp ip;
    uint16_t port;
} Endpoint;

typedef struct EndpointText {
    char text[sizeof(ClientIpText) + sizeof "[]:65535"];
} EndpointText;

typedef struct SocketAddress {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t size_bytes;
} SocketAddress;

/* Takes [IPV6]:PORT and [IPV6], besides all that host_port_parse does. */
bool endpoint_parse(const char *text, HostPort *parsed, Failure *failure);

/* A name gives its IPv4 address. May block. */
bool endpoint_resolve(const HostPort *name, Endpoint *endpoint, Failure *failure);

EndpointText endpoint_text(Endpoint endpoint);
SocketAddress endpoint_to_socket(Endpoint endpoint);
Endpoint endpoint_from_socket(const SocketAddress *address);
