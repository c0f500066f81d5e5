/* How much of the gateway one address may use.
 *
 * Addresses are hashed into a fixed table under a secret key, so there is nothing to allocate or
 * expire, and nobody can aim at another's entry. Two that collide by chance share a quota. */
#pragma once

#include "gateway/rules/refusal.h"
#include "support/ip.h"
#include "support/rate_limit.h"

typedef struct Quota {
    uint32_t sockets, browsers, probationers;
    RateLimit arrivals;
} Quota;

typedef struct QuotaOptions {
    uint32_t browsers_max;
    bool limit_loopback;
    uint64_t key;
} QuotaOptions;

typedef struct Quotas {
    QuotaOptions options;
    Quota *table;
} Quotas;

/* One unit of a quota, held until it is released. Zero holds nothing. */
typedef struct Claim {
    uint32_t *count;
} Claim;

Quotas quotas_create(const QuotaOptions *options);
void quotas_free(Quotas *quotas);

/* `claim` is set only when the answer is REFUSAL_NONE. */
Refusal quotas_claim_socket(Quotas *quotas, Ip ip, Claim *claim, Micros now);
Refusal quotas_claim_browser(Quotas *quotas, Ip ip, Claim *claim, Micros now);

/* For a browser that the last call has found one too many. As many again may wait. */
bool quotas_claim_probation(Quotas *quotas, Ip ip, Claim *claim, Micros now);

/* Turns that claim into a browser's, if the address has room by now or `regardless` is set. */
bool quotas_end_probation(Quotas *quotas, Ip ip, Claim *claim, bool regardless);

void claim_release(Claim *claim);
