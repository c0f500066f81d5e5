#include "bench/swarm/wire.h"

static void *refuse(Address gateway, size_t bots_max, Failure *failure) {
    (void)gateway, (void)bots_max;
    failure_set(failure, "this build has no gateway");
    return NULL;
}

const Wire WEB_WIRE = {.open = refuse};
