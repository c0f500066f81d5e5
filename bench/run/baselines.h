/* The senders that Freshet is compared with. Each is the real replicator with part of its judgement
 * overruled, so all of them have the same encoding and only the policy differs. */
#pragma once

#include "bench/run/trial.h"
#include "testkit/network.h"

/* Call after every tick, for as long as the station's connection should use this sender. */
void baseline_apply(Sender sender, Connection *connection, const Link *link,
                    const LinkOptions *options);

/* The relay's sync packets come on the command stream. This makes them packets again. */
void baseline_restore_packet(TransportEvent *event);
