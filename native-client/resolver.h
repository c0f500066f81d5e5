/* Looks a name up without blocking the caller. */
#pragma once

#include "support/address.h"

typedef struct Resolver Resolver;

typedef enum Resolution {
    RESOLUTION_PENDING,
    RESOLUTION_FOUND,
    RESOLUTION_FAILED
} Resolution;

Resolver *resolver_start(const HostPort *name);

/* Gives the first address. */
Resolution resolver_check(const Resolver *resolver, Address *address, Failure *failure);

/* All of them, once they are found. */
const Addresses *resolver_addresses(const Resolver *resolver);

/* Does not wait. A look-up that is still running cleans up after itself. */
void resolver_release(Resolver *resolver);
