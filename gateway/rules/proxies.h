/* The reverse proxies whose word is taken for where a browser is. */
#pragma once

#include "support/failure.h"
#include "support/ip.h"

#include <stddef.h>

enum {
    PROXY_NETWORKS_MAX = 64
};

typedef struct Network {
    Ip ip;
    unsigned prefix_bits; /* Of the 128. */
} Network;

/* Zero trusts nobody. */
typedef struct Proxies {
    Network networks[PROXY_NETWORKS_MAX];
    size_t count;
} Proxies;

/* Takes a list such as "127.0.0.1,10.0.0.0/8,fd00::/8", or NULL. */
bool proxies_parse(const char *list, Proxies *proxies, Failure *failure);
bool proxies_include(const Proxies *proxies, Ip ip);

/* Who is behind `peer`, given its X-Forwarded-For header. */
Ip proxies_find_client(const Proxies *proxies, Ip peer, const char *forwarded_for);
