/* The sampled bots: a few whole clients that stand where they spawn, keep a replica, and note when
 * each change reaches them. Start them before the load, while the server's ticks are on time. */
#pragma once

#include "bench/swarm/delays.h"
#include "support/address.h"

enum {
    PROBE_COUNT = 8
};

/* How long to go on after the measured time, so that its last changes can arrive. */
#define PROBES_AFTERMATH SECONDS(1)

typedef struct Probes Probes;

/* Returns once all of them play, or NULL. With a `gateway`, they are browsers. */
Probes *probes_start(Address server, const Address *gateway, const char *prefix, Failure *failure);
void probes_stop(Probes *probes);

/* The name of the game's walk command. */
const char *probes_walk_op(const Probes *probes);

/* False if one is lost, or a signal asks us to stop. */
bool probes_play_until(Probes *probes, Micros end, Failure *failure);

/* Of the changes made between two moments, in ms. */
Summary probes_delays(Probes *probes, Orders *orders, Micros from, Micros to);
