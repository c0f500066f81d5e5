/* Matchmaking, as the folders above see it. internal.h explains how it works. */
#pragma once

#include "server/game/simulation.h"
#include "server/store/instance_id.h"

/* Sets the simulation's `matches` and their listener, before the game starts. `started_at` is a
 * date, by which the oldest instance of a zone is known. */
void matches_open(Simulation *sim, Micros started_at);
void matches_close(Simulation *sim); /* After the players and the worlds have gone. */

/* These two call the game, so they run outside any callback. The first carries out what has just
 * been asked for, and costs next to nothing otherwise. */
void matches_update(Simulation *sim);
void matches_run_tick(Simulation *sim);

/* What another instance of the zone has sent. */
void matches_hear(Simulation *sim, InstanceId from, Bytes message);

/* The player is leaving for another instance of the zone, which is to take over their request. */
void matches_hand_over(Simulation *sim, Player *player);

typedef struct MatchesCensus {
    size_t waiting_players, running_matches; /* Of this instance. */
} MatchesCensus;

MatchesCensus matches_census(const Simulation *sim);
