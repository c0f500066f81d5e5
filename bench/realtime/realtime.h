/* Trials with real processes and sockets. Those of one workload run side by side:
 *
 *     bots ------ server ------------------------------ reference     (the truth)
 *                   |------------------ relay --------- observer      (one for each trial)
 *                   |------------------ relay --------- talker
 *                   '---- gateway ----- TCP relay ----- browser
 *
 * The bots, the server and the gateway are processes of their own. The rest share our one loop, and
 * so one clock.
 */
#pragma once

#include "bench/run/trial.h"

/* Fills in Freshet's measures and the commands' for every trial. It may give up. */
void plan_run_realtime(Plan *plan);
