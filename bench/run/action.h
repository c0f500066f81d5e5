/* The workload `climb`: a match of summit, in which a quarter of the players are measured. Each of
 * those has its own copy of the trial's link, and a shield that keeps any ball from moving it. */
#pragma once

#include "bench/run/trial.h"
#include "testkit/network.h"

typedef struct Climb Climb;

/* Adds the players who are not measured. */
Climb *climb_create(Network *network, const Trial *trial, const Setup *setup);
void climb_add_measured(Climb *climb, const Timeline *timeline);
void climb_end_warm_up(Climb *climb);

/* Runs on until what is under way has arrived. False if a player could not play. */
bool climb_finish(Climb *climb, ActionMeasures *measures, Failure *failure);

/* After the network has been destroyed. */
void climb_destroy(Climb *climb);
