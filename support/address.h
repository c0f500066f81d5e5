#pragma once

#include "support/failure.h"
#include "support/ip.h"
#include "support/sockets.h"

#include <stddef.h>

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_ADDRESS "127.0.0.1:48888"
enum {
    DEFAULT_PORT = 48888,
    ADDRESSES_MAX = 8
};

/* What a person typed. */
typedef struct HostPort {
    char host[256];
    uint16_t port;
} HostPort;

/* ENet has only IPv4, so only the gateway's TCP side sees IPv6. */
typedef struct Address {
    Ip ip;
    uint16_t port;
} Address;

/* The same, as the system's socket calls take it. */
typedef struct SocketAddress {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    socklen_t size_bytes;
} SocketAddress;

typedef struct Addresses {
    Address items[ADDRESSES_MAX];
    size_t count;
} Addresses;

typedef struct AddressText {
    char text[sizeof(IpText) + sizeof "[]:65535"];
} AddressText;

/* Takes HOST:PORT, HOST or :PORT. Port 0 asks a listener for any free port. */
bool host_port_parse(const char *text, HostPort *parsed, Failure *failure);

/* Also takes [IPV6]:PORT and [IPV6]. */
bool host_port_parse_any(const char *text, HostPort *parsed, Failure *failure);

/* Works for a numeric address and for localhost, which need no look-up. */
bool address_resolve_at_once(const HostPort *name, Address *address);

/* Whether HOST or HOST:PORT names this machine without a look-up. */
bool host_is_loopback(const char *text);

/* Each of a name's IPv4 addresses once, in the system's order. May block. */
bool address_resolve_all(const HostPort *name, Addresses *addresses, Failure *failure);

/* The first of those. */
bool address_resolve(const HostPort *name, Address *address, Failure *failure);

AddressText address_text(Address address);
bool address_equal(Address a, Address b);

/* IPv4 gets a socket of its own kind, since a machine may have no IPv6 at all. */
SocketAddress address_to_socket(Address address);
Address address_from_socket(const SocketAddress *socket);

/* A listening TCP socket, or -1 with errno set. A port of 0 is replaced by the real one. Only
 * servers listen, so Windows has none. */
int address_listen(Address *address, int backlog);
