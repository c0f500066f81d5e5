/* What the host asks of a cluster, which server/cluster/ answers. A single server has none. */
#pragma once

#include "server/store/backend.h"
#include "support/clock.h"

#include <stdatomic.h>

struct Player;
struct Sessions;

typedef struct Zone {
    const char *name;
    InstanceId id;
    Micros lease_timeout;  /* For a lease that another process has. */
    atomic_bool is_fenced; /* Others have taken its leases, and it can never save again. */

    Backend *(*open_backend)(struct Zone *zone, Failure *failure);
    bool (*start)(struct Zone *zone, struct Sessions *sessions,
                  Failure *failure); /* Before the game does. */
    void (*update)(struct Zone *zone);
    void (*stop)(struct Zone *zone); /* After the players have gone, before the game does. */
    void (*on_gone)(struct Zone *zone, struct Player *player); /* Its record is final. */

    /* The game has refused a login. True if the zone has sent the player back, and removed them. */
    bool (*on_refused)(struct Zone *zone, struct Player *player);
} Zone;
