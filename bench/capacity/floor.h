/* The least that any server could spend on a row's traffic: a loop that does nothing but move as
 * many datagrams, of the same mean sizes, with recvmmsg and sendmmsg once a tick. */
#pragma once

#include "bench/capacity/plan.h"

/* Sets `floor_cpu` from the traffic in `figures`. It fails if the datagrams did not all move. */
bool floor_measure(Figures *figures, Micros duration, Failure *failure);
