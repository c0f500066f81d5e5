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

bool address_resolve(const HostPort *name, Address *address, Failure *failure) {
    if (address_resolve_at_once(name, address)) return true;
    struct addrinfo *found;
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    int status = getaddrinfo(name->host, NULL, &hints, &found);
    if (status) return fail(failure, "cannot resolve '%s': %s", name->host, gai_strerror(status));

    struct sockaddr_in first;
    memcpy(&first, found->ai_addr, sizeof first);
    freeaddrinfo(found);
    address->ip = first.sin_addr.s_addr;
    return true;
}

AddressText address_text(Address address) {
    char ip[INET_ADDRSTRLEN];
    AddressText result;
    inet_ntop(AF_INET, &address.ip, ip, sizeof ip);
    snprintf(result.text, sizeof result.text, "%s:%u", ip, address.port);
    return result;
}
