/* An IP address. A browser may come over IPv6, so IPv4 is held in its mapped form. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct ClientIp {
    uint8_t bytes[16];
} ClientIp;

typedef struct ClientIpText {
    char text[46];
} ClientIpText;

#define IP_LOOPBACK ((ClientIp){{[10] = 0xFF, 0xFF, 127, 0, 0, 1}})

/* An IPv4 address as a number is in network byte order. */
ClientIp client_ip_from_v4(uint32_t v4);
uint32_t client_ip_to_v4(ClientIp ip);
bool client_ip_is_v4(ClientIp ip);

bool client_ip_parse(const char *text, ClientIp *ip);
ClientIpText client_ip_text(ClientIp ip);
bool client_ip_is_loopback(ClientIp ip);

/* Whether traffic between `ip` and our `own` address stays off the internet. */
bool client_ip_is_nearby(ClientIp ip, ClientIp own);

/* What limits and bans go by: an IPv4 address, or the /64 that one IPv6 subscriber can fill. */
ClientIp client_ip_subscriber(ClientIp ip);
bool client_ip_equal(ClientIp a, ClientIp b);
