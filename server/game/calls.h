/* Every call into the game. Each runs in a callback's scope, and does nothing if the game has no
 * such function. */
#pragma once

#include "server/game/simulation.h"

void call_on_start(Simulation *sim);
void call_on_stop(Simulation *sim);
void call_on_tick(Simulation *sim, const World *world);
void call_on_world_end(Simulation *sim, const World *world);
void call_on_drain(Simulation *sim, double seconds);
void call_on_match(Simulation *sim, const World *world, const FreshetMatch *match);
void call_on_queue_refused(Simulation *sim, const Player *player, const char *reason);
void call_on_connection(Simulation *sim, const Player *player);
void call_on_arrive(Simulation *sim, const Entity *entity);
void call_on_message(Simulation *sim, const FreshetMessage *message);

/* `callback` is the game's on_login, on_join, on_seat, on_reset or on_leave. */
void call_with_player(Simulation *sim, void (*callback)(FreshetPlayer player), Player *player);
void call_on_input(Simulation *sim, Player *player, FreshetValue input);
void call_command(Simulation *sim, const Player *player, const Command *command);

void call_timer(Simulation *sim, const DueTimer *timer);
void call_post(Simulation *sim, Post post);
void call_answer(Simulation *sim, const Answer *answer);

/* For a ViewFilter whose context is the simulation. */
size_t call_can_see(void *context, uint64_t player, uint64_t *entities, size_t count);
