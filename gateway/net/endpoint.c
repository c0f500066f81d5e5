#include "gateway/net/endpoint.h"

#include <stdio.h>
#include <string.h>

bool endpoint_parse(const char *text, HostPort *parsed, Failure *failure) {
    if (*text != '[') return host_port_parse(text, parsed, failure);
    const char *bracket = strchr(text, ']');
    *parsed = (HostPort){.port = DEFAULT_PORT};
    if (bracket &&
        (!bracket[1] || (bracket[1] == ':' && host_port_parse(bracket + 1, parsed, failure)))) {
        snprintf(parsed->host, sizeof parsed->host, "%.*s", (int)(bracket - text - 1), text + 1);
        if (client_ip_parse(parsed->host, &(ClientIp){0})) return true;
    }
    return fail(failure, "'%s' is not [IPV6]:PORT", text);
}

bool endpoint_resolve(const HostPort *name, Endpoint *endpoint, Failure *failure) {
    endpoint->port = name->port;
    if (client_ip_parse(name->host, &endpoint->ip)) return true;
    Address address;
    if (!address_resolve(name, &address, failure)) return false;
    endpoint->ip = client_ip_from_v4(address.ip);
    return true;
}

EndpointText endpoint_text(Endpoint endpoint) {
    EndpointText result;
    ClientIpText ip = client_ip_text(endpoint.ip);
    snprintf(result.text, sizeof result.text, strchr(ip.text, ':') ? "[%s]:%u" : "%s:%u", ip.text,
             endpoint.port);
    return result;
}

/* IPv4 gets a socket of its own kind, since a machine may have no IPv6 at all. */
SocketAddress endpoint_to_socket(Endpoint endpoint) {
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(endpoint.port)};
    memcpy(&v6.sin6_addr, endpoint.ip.bytes, sizeof v6.sin6_addr);
    if (!IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr))
        return (SocketAddress){.v6 = v6, .size_bytes = sizeof v6};

    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = v6.sin6_port};
    memcpy(&v4.sin_addr, endpoint.ip.bytes + sizeof v6.sin6_addr - sizeof v4.sin_addr,
           sizeof v4.sin_addr);
    return (SocketAddress){.v4 = v4, .size_bytes = sizeof v4};
}

Endpoint endpoint_from_socket(const SocketAddress *address) {
    if (address->any.sa_family == AF_INET)
        return (Endpoint){client_ip_from_v4(address->v4.sin_addr.s_addr),
                          ntohs(address->v4.sin_port)};
    Endpoint endpoint = {.port = ntohs(address->v6.sin6_port)};
    memcpy(endpoint.ip.bytes, &address->v6.sin6_addr, sizeof endpoint.ip.bytes);
    return endpoint;
}
