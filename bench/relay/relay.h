/* Real sockets through the link simulator, so that any program can be tried on a bad network.
 *
 *     client <-> listener <-> link <-> upstream socket <-> server
 *
 * Each client gets a link and an upstream socket of its own, so the server tells them apart.
 */
#pragma once

#include "bench/relay/poll_set.h"
#include "support/address.h"
#include "testkit/link/link.h"

typedef struct Relay Relay;

typedef struct RelayOptions {
    Address listen, to;
    /* `stream` chooses TCP. The n-th client, from 0, gets `seed` + n. A `start` of 0 is the moment
     * that the first client comes, so reconnecting neither escapes a blackout nor repeats it. */
    LinkOptions link;
    size_t max_clients; /* At once (500). */
} RelayOptions;

typedef struct RelayTotals {
    uint64_t clients;
    uint64_t refused; /* Connections, or datagrams, for which there was no room. */
    LinkCounters counters[LINK_DIRECTIONS];
} RelayTotals;

/* NULL on failure. */
Relay *relay_open(const RelayOptions *options, Failure *failure);
void relay_close(Relay *relay);

/* With the real port, where the options said 0. */
Address relay_address(const Relay *relay);

/* Sleeps until there is work, a signal or `deadline`, and does what there is to do. */
void relay_service(Relay *relay, Micros deadline);

/* The same in two halves, around the wait of a loop that has other work too. */
void relay_watch(Relay *relay, PollSet *set);
void relay_serve(Relay *relay, const PollSet *set);

RelayTotals relay_totals(const Relay *relay);
