#include "gateway/rules/proxies.h"

#include "gateway/rules/list.h"
#include "support/address.h"

#include <stdlib.h>
#include <string.h>

enum {
    V4_BITS = 32,
    V6_BITS = 128
};

static bool parse_network(ListItem item, Network *network) {
    char *prefix = item.text;
    const char *ip = strsep(&prefix, "/");
    *network = (Network){.prefix_bits = V6_BITS};
    if (!ip_parse(ip, &network->ip)) return false;
    if (!prefix) return true;

    unsigned long width_bits = strchr(ip, ':') ? V6_BITS : V4_BITS;
    char *end;
    unsigned long bits = strtoul(prefix, &end, 10);
    if (*prefix < '0' || *prefix > '9' || *end || bits > width_bits) return false;
    network->prefix_bits = (unsigned)(V6_BITS - width_bits + bits);
    return true;
}

bool proxies_parse(const char *list, Proxies *proxies, Failure *failure) {
    proxies->count = 0;
    for (ListItem item; list_next(&list, &item);) {
        if (proxies->count == PROXY_NETWORKS_MAX)
            return fail(failure, "more than %d networks", PROXY_NETWORKS_MAX);
        if (!parse_network(item, &proxies->networks[proxies->count++]))
            return fail(failure, "'%s' is not an address or ADDRESS/BITS", item.text);
    }
    return true;
}

static bool contains(const Network *network, Ip ip) {
    unsigned whole_bytes = network->prefix_bits / 8, odd_bits = network->prefix_bits % 8;
    if (memcmp(ip.bytes, network->ip.bytes, whole_bytes) != 0) return false;
    return !odd_bits ||
           !((ip.bytes[whole_bytes] ^ network->ip.bytes[whole_bytes]) >> (8 - odd_bits));
}

bool proxies_include(const Proxies *proxies, Ip ip) {
    for (size_t i = 0; i < proxies->count; i++)
        if (contains(&proxies->networks[i], ip)) return true;
    return false;
}

/* Some proxies add the port, and then put an IPv6 address in brackets. */
static bool parse_hop(const char *text, Ip *ip) {
    HostPort hop;
    return ip_parse(text, ip) || (*text != ':' && host_port_parse_any(text, &hop, &(Failure){0}) &&
                                  ip_parse(hop.host, ip));
}

/* Each proxy appends the address that it heard from. So the list is read from the right, and from
 * the first stranger on it is whatever that stranger chose to send. */
Ip proxies_find_client(const Proxies *proxies, Ip peer, const char *forwarded_for) {
    Ip client = peer;
    for (size_t end = strlen(forwarded_for); end && proxies_include(proxies, client);) {
        size_t start = end;
        while (start && forwarded_for[start - 1] != ',') start--;
        ListItem item;
        Ip earlier;
        list_next(&(const char *){forwarded_for + start}, &item);
        if (!parse_hop(item.text, &earlier)) break;
        client = earlier;
        end = start ? start - 1 : 0;
    }
    return client;
}
