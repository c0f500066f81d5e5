/* What the host asks of a cluster, which server/cluster/ answers. A single server has none. */
#pragma once

#include "server/store/backend.h"
#include "support/clock.h"

#include <freshet/game.h>
#include <stdatomic.h>

struct Player;

typedef struct Zone {
    const char *name;
    InstanceId id;
    Micros patience;       /* For a lease that another process has. */
    atomic_bool is_fenced; /* Others have taken its leases, and it can never save again. */

    Backend *(*open_backend)(struct Zone *zone, Failure *failure);
    bool (*start)(FreshetServer *host, Failure *failure); /* Before the game does. */
    void (*update)(FreshetServer *host);
    void (*stop)(FreshetServer *host); /* After the players have gone, before the game does. */
    void (*on_gone)(FreshetServer *host, struct Player *player); /* Its record is final. */

    /* The game has refused a login. True if the zone has sent the player back, and removed them. */
    bool (*on_refused)(FreshetServer *host, struct Player *player);
} Zone;
