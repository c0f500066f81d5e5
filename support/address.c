#include "support/address.h"

#include <arpa/inet.h>
#include <netdb.h>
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

bool address_resolve_at_once(const HostPort *name, Address *address) {
    const char *host = strcasecmp(name->host, "localhost") ? name->host : DEFAULT_HOST;
    address->port = name->port;
    return inet_pton(AF_INET, host, &address->ip) == 1;
}

static void add_once(Addresses *addresses, Address address) {
    for (size_t i = 0; i < addresses->count; i++)
        if (addresses->items[i].ip == address.ip) return;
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
        add_once(addresses, (Address){socket_address.sin_addr.s_addr, name->port});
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
    char ip[INET_ADDRSTRLEN];
    AddressText result;
    inet_ntop(AF_INET, &address.ip, ip, sizeof ip);
    snprintf(result.text, sizeof result.text, "%s:%u", ip, address.port);
    return result;
}
