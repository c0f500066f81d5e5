/* One simulated link between a client and whichever servers it dials. A relay leads to only one.
 *
 *     client <-> DatagramIo <-> link <-> socket <-> any server
 */
#pragma once

#include "bench/link/link.h"
#include "bench/relay/poll_set.h"
#include "protocol/transport/transport.h"

typedef struct Tether {
    DatagramIo io;
    Link *link;
    int socket;
    Buffer parcel;
} Tether;

/* NULL after a failure. */
Tether *tether_open(const LinkOptions *link, Failure *failure);
void tether_close(Tether *tether);

void tether_watch(const Tether *tether, PollSet *set);

/* Returns whether a datagram waits for the client. */
bool tether_serve(Tether *tether, const PollSet *set);
