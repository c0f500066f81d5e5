#include "native-client/resolver.h"

#include "support/memory.h"
#include "support/system.h"

#include <stdatomic.h>

struct Resolver {
    HostPort name;
    Addresses addresses;
    Failure failure;
    _Atomic Resolution resolution; /* Publishes the two above. */
    atomic_int holders;
};

void resolver_release(Resolver *resolver) {
    if (resolver && atomic_fetch_sub(&resolver->holders, 1) == 1) free(resolver);
}

static void *look_up(void *argument) {
    Resolver *resolver = argument;
    bool found = address_resolve_all(&resolver->name, &resolver->addresses, &resolver->failure);
    resolver->resolution = found ? RESOLUTION_FOUND : RESOLUTION_FAILED;
    resolver_release(resolver);
    return NULL;
}

Resolver *resolver_start(const HostPort *name) {
    Resolver *resolver = NEW(Resolver);
    resolver->name = *name;
    resolver->holders = 1;
    if (address_resolve_at_once(name, resolver->addresses.items)) {
        resolver->addresses.count = 1;
        resolver->resolution = RESOLUTION_FOUND;
        return resolver;
    }
    resolver->holders = 2;
    if (!thread_start(look_up, resolver)) {
        failure_set(&resolver->failure, "cannot start a thread to resolve '%s'", name->host);
        resolver->resolution = RESOLUTION_FAILED;
        resolver->holders = 1;
    }
    return resolver;
}

Resolution resolver_check(const Resolver *resolver, Address *address, Failure *failure) {
    Resolution resolution = resolver->resolution;
    if (resolution == RESOLUTION_FOUND) *address = resolver->addresses.items[0];
    if (resolution == RESOLUTION_FAILED) *failure = resolver->failure;
    return resolution;
}

const Addresses *resolver_addresses(const Resolver *resolver) {
    return &resolver->addresses;
}
