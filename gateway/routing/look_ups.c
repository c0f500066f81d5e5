#include "gateway/routing/look_ups.h"

#include <string.h>

static LookUp *find_or_start(LookUps *look_ups, const HostPort *name, Micros now) {
    LookUp *spare = NULL;
    for (LookUp *entry = look_ups->items; entry < look_ups->items + LOOK_UPS_MAX; entry++) {
        if (!entry->resolver || now >= entry->expires_at)
            spare = entry;
        else if (!strcmp(entry->name.host, name->host))
            return entry;
    }
    if (!spare) return NULL;
    resolver_release(spare->resolver);
    *spare = (LookUp){*name, resolver_start(name), now + LOOK_UP_LIFETIME};
    return spare;
}

Resolution look_up(LookUps *look_ups, const HostPort *name, Micros now, Address *address,
                   Failure *failure) {
    if (address_resolve_at_once(name, address)) return RESOLUTION_FOUND;
    const LookUp *entry = find_or_start(look_ups, name, now);
    Resolution resolution =
        entry ? resolver_check(entry->resolver, address, failure) : RESOLUTION_PENDING;
    address->port = name->port;
    return resolution;
}

void look_ups_free(LookUps *look_ups) {
    for (size_t i = 0; i < LOOK_UPS_MAX; i++) resolver_release(look_ups->items[i].resolver);
}
