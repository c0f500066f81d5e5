/* All that a server asks of its cluster, which server/cluster/ answers. A single server has no
 * zone, so it can be built without NATS. */
#pragma once

#include "server/game/player.h"
#include "server/store/backend.h"

#include <stdatomic.h>

struct Sessions;
typedef struct Zone Zone;

/* A running instance of this zone. */
typedef struct ZoneMember {
    InstanceId id;
    const char *name;
    uint32_t room; /* For more players, as of a second ago. */
} ZoneMember;

struct Zone {
    const char *name, *instance;
    InstanceId id;
    Micros lease_timeout;  /* For a lease that another process has. */
    atomic_bool is_fenced; /* Others have taken its leases, and it can never save again. */
    ARRAY(FreshetInstance) listing;
    ARRAY(ZoneMember) members; /* This one too. */
    bool is_reachable;         /* NATS answers, so the members are known. */
    uint64_t messages_sent, messages_received;

    Backend *(*open_backend)(Zone *zone, Failure *failure);
    bool (*start)(Zone *zone, struct Sessions *sessions, Failure *failure); /* Before the game. */
    void (*update)(Zone *zone);
    /* While the server drains, it hands to other instances the players whom no world holds. */
    bool (*may_stop)(Zone *zone);
    void (*stop)(Zone *zone);  /* After the players have gone, before the game does. */
    bool (*close)(Zone *zone); /* After the host. False if it had lost its leases. */
    void (*write_metrics)(const Zone *zone, Buffer *out);

    bool (*publish)(Zone *zone, Bytes message);
    void (*pass_request)(Zone *zone, InstanceId to, const char *key, Bytes order);
    void (*tell_members)(Zone *zone, Bytes message); /* The others, for matches_hear. */
    void (*transfer)(Zone *zone, Player *player, const FreshetTransferOptions *options, Bytes note);
    void (*on_gone)(Zone *zone, Player *player); /* Its record is final. */
    /* The game has refused a login. True if the zone has sent the player back, and removed them. */
    bool (*on_refused)(Zone *zone, Player *player);
};
