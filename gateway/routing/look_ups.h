/* The names of zones that browsers are sent to. A zone that drains sends thousands to one name, and
 * they share one look-up. Zero is empty. */
#pragma once

#include "native-client/resolver.h"
#include "support/clock.h"

#define LOOK_UP_LIFETIME SECONDS(5) /* Of an answer, and of the wait for one. */

enum {
    LOOK_UPS_MAX = 64
};

typedef struct LookUp {
    HostPort name;
    Resolver *resolver;
    Micros expires_at;
} LookUp;

typedef struct LookUps {
    LookUp items[LOOK_UPS_MAX];
} LookUps;

/* Never blocks. Ask again while it is pending, which may be for ever. */
Resolution look_up(LookUps *look_ups, const HostPort *name, Micros now, Address *address,
                   Failure *failure);
void look_ups_free(LookUps *look_ups);
