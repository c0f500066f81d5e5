/* The room that a NATS account has left on disk.
 *
 * nats-server 2.9 checks an account's limit only after a put has replaced a key's value, and then
 * drops the new value as well. So whatever might pass the limit must not be tried. */
#pragma once

#include "server/store/nats/nats.h"

/* Zero, with `nats` set, is ready to use. For one thread. */
typedef struct Quota {
    Nats *nats;
    bool is_limited, is_exhausted; /* As of the last question. */
    Micros unlimited_until;
} Quota;

/* Whether the account may grow by so much. It keeps so many reserves, each a small share of
 * the limit, for what others store meanwhile. */
bool quota_allows(Quota *quota, int64_t growth_bytes, int64_t reserves, Failure *failure);
