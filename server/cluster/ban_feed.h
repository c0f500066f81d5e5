/* Turns each change to the cluster's bans into a message. It reads on from the last revision that
 * it saw, so an outage delays a ban and never loses it. */
#pragma once

#include "server/cluster/bus.h"

typedef struct BanFeed BanFeed;

/* Starts from the bans as they are now. */
BanFeed *ban_feed_start(Nats *nats, Bus *bus, InstanceId own, Failure *failure);
void ban_feed_stop(BanFeed *feed); /* Takes NULL. */
