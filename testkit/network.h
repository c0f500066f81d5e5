/* A server and its clients in one process and in virtual time: the real host, client library and
 * ENet, with a simulated link in place of each socket. The same seeds give the same run. */
#pragma once

#include "native-client/client.h"
#include "server/app/host.h"
#include "testkit/link/link.h"

typedef struct Network Network;

/* A client's place on the network. */
typedef struct Station {
    Network *network;
    size_t index;
    uint32_t ip; /* Its own at first. Change either to move the client to another address. */
    uint16_t port;
    Address server; /* Whatever it dials is the server. */
    Link *link;
    bool is_cut; /* Nothing enters the link. */
    DatagramIo io;
    FreshetClient *client; /* NULL for a station whose owner uses `io` directly. */

    /* Called when a datagram has come or `wake_at` has, and every TRANSPORT_POLL_INTERVAL. The
     * default polls the client and ignores its events. */
    void (*run)(struct Station *station, Micros now);
    void *data;
    Micros wake_at;
    Micros asleep_until; /* Until then it does not run at all. */
    Micros ran_at, arrival_at[LINK_DIRECTIONS];

    /* Sees each datagram before the link does. */
    void (*tap)(struct Station *station, LinkDirection direction, Bytes datagram);
} Station;

struct Network {
    Micros now;
    Host *host;
    DatagramIo server_io;
    ARRAY(Station *) stations;
    size_t next_to_read;
    bool host_stalled;
    void (*after_tick)(Network *network, void *data);
    void *after_tick_data;
};

/* NULL after a failure. */
Network *network_create(const FreshetGame *game, const HostOptions *options, Micros start,
                        Failure *failure);
void network_destroy(Network *network);

/* Replace the server by these two. The old one's last words are lost. */
void network_end_host(Network *network);
bool network_start_host(Network *network, const FreshetGame *game, const HostOptions *options,
                        Failure *failure);

/* With NULL options, the station has no client. */
Station *network_add(Network *network, const LinkOptions *link, const FreshetClientOptions *client);

/* Destroys the client. The station stays, so its goodbye can arrive. */
void station_quit(Station *station);

/* Ends the connection at both ends, as a timeout would. The client dials again when it next runs.
 */
void station_break(Station *station);

/* The server's side of a station's client, or NULL. */
Connection *station_connection(const Station *station);

/* Advances by one millisecond. */
void network_step(Network *network);
void network_run(Network *network, Micros duration);
