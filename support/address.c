#include "support/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool host_port_parse(const char *text, HostPort *parsed, Failure *failure) {
    *parsed = (HostPort){.host = DEFAULT_HOST, .port = DEFAULT_PORT};
    const char *colon = strchr(text, ':');
    size_t host_length = colon ? (size_t)(colon - text) : strlen(text);
    if (strspn(text, "0123456789") == strlen(text) || host_length >= sizeof parsed->host ||
        strchr(text, '/'))
        return fail(failure, "'%s' is not HOST:PORT", text);
    if (colon != strrchr(text, ':'))
        return fail(failure, "'%s' is not HOST:PORT with a name or an IPv4 address", text);
    if (host_length) snprintf(parsed->host, sizeof parsed->host, "%.*s", (int)host_length, text);
    if (!colon) return true;

    char *end;
    unsigned long port = strtoul(colon + 1, &end, 10);
    if (colon[1] < '0' || colon[1] > '9' || *end || port > UINT16_MAX)
        return fail(failure, "the port in '%s' is not a number from 0 to 65535", text);
    parsed->port = (uint16_t)port;
    return true;
}

bool host_port_parse_any(const char *text, HostPort *parsed, Failure *failure) {
    if (*text != '[') return host_port_parse(text, parsed, failure);
    const char *bracket = strchr(text, ']');
    *parsed = (HostPort){.port = DEFAULT_PORT};
    if (bracket &&
        (!bracket[1] || (bracket[1] == ':' && host_port_parse(bracket + 1, parsed, failure)))) {
        snprintf(parsed->host, sizeof parsed->host, "%.*s", (int)(bracket - text - 1), text + 1);
        if (ip_parse(parsed->host, &(Ip){0})) return true;
    }
    return fail(failure, "'%s' is not [IPV6]:PORT", text);
}

bool address_resolve_at_once(const HostPort *name, Address *address) {
    const char *host = strcasecmp(name->host, "localhost") ? name->host : DEFAULT_HOST;
    address->port = name->port;
    return ip_parse(host, &address->ip);
}

bool host_is_loopback(const char *text) {
    HostPort name;
    Address address;
    return host_port_parse_any(text, &name, &(Failure){0}) &&
           address_resolve_at_once(&name, &address) && ip_is_loopback(address.ip);
}

static void add_once(Addresses *addresses, Address address) {
    for (size_t i = 0; i < addresses->count; i++)
        if (address_equal(addresses->items[i], address)) return;
    if (addresses->count < ADDRESSES_MAX) addresses->items[addresses->count++] = address;
}

bool address_resolve_all(const HostPort *name, Addresses *addresses, Failure *failure) {
    addresses->count = address_resolve_at_once(name, &addresses->items[0]);
    if (addresses->count) return true;
    struct addrinfo *found;
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    int status = getaddrinfo(name->host, NULL, &hints, &found);
    if (status) return fail(failure, "cannot resolve '%s': %s", name->host, gai_strerror(status));

    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        struct sockaddr_in socket_address;
        memcpy(&socket_address, each->ai_addr, sizeof socket_address);
        add_once(addresses, (Address){ip_from_v4(socket_address.sin_addr.s_addr), name->port});
    }
    freeaddrinfo(found);
    return true;
}

bool address_resolve(const HostPort *name, Address *address, Failure *failure) {
    Addresses all;
    if (!address_resolve_all(name, &all, failure)) return false;
    *address = all.items[0];
    return true;
}

AddressText address_text(Address address) {
    AddressText result;
    snprintf(result.text, sizeof result.text, ip_is_v4(address.ip) ? "%s:%u" : "[%s]:%u",
             ip_text(address.ip).text, address.port);
    return result;
}

bool address_equal(Address a, Address b) {
    return a.port == b.port && ip_equal(a.ip, b.ip);
}

SocketAddress address_to_socket(Address address) {
    struct sockaddr_in v4 = {.sin_family = AF_INET,
                             .sin_port = htons(address.port),
                             .sin_addr.s_addr = ip_to_v4(address.ip)};
    if (ip_is_v4(address.ip)) return (SocketAddress){.v4 = v4, .size_bytes = sizeof v4};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = v4.sin_port};
    memcpy(&v6.sin6_addr, address.ip.bytes, sizeof v6.sin6_addr);
    return (SocketAddress){.v6 = v6, .size_bytes = sizeof v6};
}

Address address_from_socket(const SocketAddress *socket) {
    if (socket->any.sa_family == AF_INET)
        return (Address){ip_from_v4(socket->v4.sin_addr.s_addr), ntohs(socket->v4.sin_port)};
    Address address = {.port = ntohs(socket->v6.sin6_port)};
    memcpy(address.ip.bytes, &socket->v6.sin6_addr, sizeof address.ip.bytes);
    return address;
}
