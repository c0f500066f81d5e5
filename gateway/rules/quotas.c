#include "gateway/rules/quotas.h"

#include "support/memory.h"
#include "support/numbers.h"
#include "support/random.h"

#include <string.h>

enum {
    TABLE_ENTRIES = 1 << 16,
    SOCKETS_PER_BROWSER = 7, /* Six to load the page, and its WebSocket. */
    SPARE_SOCKETS = 64,
    REFILL_SECONDS = 8, /* A whole quota of sockets may be opened anew this often. */
};

Quotas quotas_create(const QuotaOptions *options) {
    return (Quotas){.options = *options, .table = allocate(TABLE_ENTRIES, sizeof(Quota))};
}

void quotas_free(Quotas *quotas) {
    free(quotas->table);
}

static uint32_t sockets_max(const Quotas *quotas) {
    return quotas->options.browsers_max * SOCKETS_PER_BROWSER + SPARE_SOCKETS;
}

/* NULL for an address that has no limits. */
static Quota *find(Quotas *quotas, Ip ip) {
    if (ip_is_loopback(ip) && !quotas->options.limit_loopback) return NULL;
    Ip subscriber = ip_subscriber(ip);
    uint64_t halves[2], hash = quotas->options.key;
    memcpy(halves, subscriber.bytes, sizeof halves);
    for (size_t i = 0; i < COUNT_OF(halves); i++) hash = random_next(&(Random){hash ^ halves[i]});

    Quota *quota = &quotas->table[hash % TABLE_ENTRIES];
    if (!quota->arrivals.interval)
        quota->arrivals = rate_limit(sockets_max(quotas) / REFILL_SECONDS, 2 * sockets_max(quotas));
    return quota;
}

static Refusal admit(Quota *quota, uint32_t *count, Claim *claim, Micros now) {
    if (!rate_limit_take(&quota->arrivals, now)) return REFUSAL_CONNECTION_RATE;
    ++*count;
    claim->count = count;
    return REFUSAL_NONE;
}

Refusal quotas_claim_socket(Quotas *quotas, Ip ip, Claim *claim, Micros now) {
    Quota *quota = find(quotas, ip);
    if (!quota) return REFUSAL_NONE;
    if (quota->sockets >= sockets_max(quotas)) return REFUSAL_SOCKETS;
    return admit(quota, &quota->sockets, claim, now);
}

Refusal quotas_claim_browser(Quotas *quotas, Ip ip, Claim *claim, Micros now) {
    Quota *quota = find(quotas, ip);
    if (!quota) return REFUSAL_NONE;
    if (quota->browsers >= quotas->options.browsers_max) return REFUSAL_BROWSERS;
    return admit(quota, &quota->browsers, claim, now);
}

bool quotas_claim_probation(Quotas *quotas, Ip ip, Claim *claim, Micros now) {
    Quota *quota = find(quotas, ip);
    return quota && quota->browsers + quota->probationers < 2 * quotas->options.browsers_max &&
           !admit(quota, &quota->probationers, claim, now);
}

bool quotas_end_probation(Quotas *quotas, Ip ip, Claim *claim, bool regardless) {
    Quota *quota = find(quotas, ip);
    if (!quota || claim->count != &quota->probationers) return true;
    if (!regardless && quota->browsers >= quotas->options.browsers_max) return false;
    quota->probationers--;
    quota->browsers++;
    claim->count = &quota->browsers;
    return true;
}

void claim_release(Claim *claim) {
    if (claim->count) --*claim->count;
    claim->count = NULL;
}
