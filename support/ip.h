/* An IP address. A browser may come over IPv6, so IPv4 is held in its mapped form. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Ip {
    uint8_t bytes[16];
} Ip;

typedef struct IpText {
    char text[46];
} IpText;

#define IP_LOOPBACK ((Ip){{[10] = 0xFF, 0xFF, 127, 0, 0, 1}})

/* An IPv4 address as a number is in network byte order. */
Ip ip_from_v4(uint32_t v4);
uint32_t ip_to_v4(Ip ip);
bool ip_is_v4(Ip ip);

bool ip_parse(const char *text, Ip *ip);
IpText ip_text(Ip ip);
bool ip_is_loopback(Ip ip);

/* Whether traffic between `ip` and our `own` address stays off the internet. */
bool ip_is_nearby(Ip ip, Ip own);

/* What limits and bans go by: an IPv4 address, or the /64 that one IPv6 subscriber can fill. */
Ip ip_subscriber(Ip ip);
bool ip_equal(Ip a, Ip b);
