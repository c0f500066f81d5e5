#include "support/ip.h"

#include "support/numbers.h"
#include "support/sockets.h"

#include <string.h>

enum {
    V4_OFFSET = 12,
    SUBSCRIBER_BYTES = 8,
    V4_LOOPBACK_NETWORK = 127
};

static const Ip V4_PREFIX = {{[10] = 0xFF, [11] = 0xFF}};
static const Ip V6_LOOPBACK = {{[15] = 1}};

bool ip_is_v4(Ip ip) {
    return !memcmp(ip.bytes, V4_PREFIX.bytes, V4_OFFSET);
}

Ip ip_from_v4(uint32_t v4) {
    Ip ip = V4_PREFIX;
    memcpy(ip.bytes + V4_OFFSET, &v4, sizeof v4);
    return ip;
}

uint32_t ip_to_v4(Ip ip) {
    uint32_t v4;
    memcpy(&v4, ip.bytes + V4_OFFSET, sizeof v4);
    return v4;
}

bool ip_parse(const char *text, Ip *ip) {
    *ip = V4_PREFIX;
    return inet_pton(AF_INET, text, ip->bytes + V4_OFFSET) == 1 ||
           inet_pton(AF_INET6, text, ip->bytes) == 1;
}

IpText ip_text(Ip ip) {
    IpText result;
    inet_ntop(ip_is_v4(ip) ? AF_INET : AF_INET6, ip.bytes + (ip_is_v4(ip) ? V4_OFFSET : 0),
              result.text, sizeof result.text);
    return result;
}

bool ip_equal(Ip a, Ip b) {
    return !memcmp(a.bytes, b.bytes, sizeof a.bytes);
}

bool ip_is_loopback(Ip ip) {
    return ip_is_v4(ip) ? ip.bytes[V4_OFFSET] == V4_LOOPBACK_NETWORK : ip_equal(ip, V6_LOOPBACK);
}

static bool is_private_v4(const uint8_t *bytes) {
    static const struct {
        uint8_t first, second_min, second_max;
    } networks[] = {{10, 0, 255},
                    {100, 64, 127}, /* A carrier's own network, or a VPN such as Tailscale. */
                    {169, 254, 254},
                    {172, 16, 31},
                    {192, 168, 168}};
    for (size_t i = 0; i < COUNT_OF(networks); i++)
        if (bytes[0] == networks[i].first && bytes[1] >= networks[i].second_min &&
            bytes[1] <= networks[i].second_max)
            return true;
    return false;
}

/* A home network often has only public IPv6 addresses, all in one /64. */
bool ip_is_nearby(Ip ip, Ip own) {
    if (ip_is_loopback(ip)) return true;
    if (ip_is_v4(ip)) return is_private_v4(ip.bytes + V4_OFFSET);
    bool is_unique_local = (ip.bytes[0] & 0xFE) == 0xFC;
    bool is_link_local = ip.bytes[0] == 0xFE && (ip.bytes[1] & 0xC0) == 0x80;
    return is_unique_local || is_link_local || !memcmp(ip.bytes, own.bytes, SUBSCRIBER_BYTES);
}

Ip ip_subscriber(Ip ip) {
    if (!ip_is_v4(ip) && !ip_is_loopback(ip))
        memset(ip.bytes + SUBSCRIBER_BYTES, 0, sizeof ip.bytes - SUBSCRIBER_BYTES);
    return ip;
}
