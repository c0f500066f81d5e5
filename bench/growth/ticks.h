/* A server's ticks in virtual time, measured in real CPU time. */
#pragma once

#include "testkit/network.h"

/* Returns the server's CPU time. The clients run between its ticks, and are not counted. */
Micros run_ticks(Network *network, unsigned count);

/* Returns once so many clients have joined. */
void gather_players(Network *network, FreshetWorld home, size_t count);
