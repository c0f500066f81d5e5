/* One simulated link between a client and whichever servers it dials. A relay leads to only one.
 *
 *     client <-> DatagramIo <-> link <-> socket <-> any server
 */
#pragma once

#include "bench/link/link.h"
#include "bench/relay/poll_set.h"
#include "protocol/transport/transport.h"

typedef struct ClientLink {
    DatagramIo io;
    Link *simulated;
    int socket;
    Buffer parcel;
} ClientLink;

/* NULL after a failure. */
ClientLink *client_link_open(const LinkOptions *options, Failure *failure);
void client_link_close(ClientLink *link);

void client_link_watch(const ClientLink *link, PollSet *set);

/* Returns whether a datagram waits for the client. */
bool client_link_serve(ClientLink *link, const PollSet *set);
