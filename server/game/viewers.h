/* Who may see an entity, without asking every player of its world.
 *
 * A world keeps its players' view centers in a second grid, each as a bare entity that has its
 * player's id. They are brought up to date only in a tick in which the game asks. */
#pragma once

#include "server/game/player.h"

/* For a player who has been put on its world's list, or taken off it. */
void viewers_add(Player *player);
void viewers_remove(Player *player);

/* Call it after a change to what the view follows, to its center or to its radius. */
void viewers_update(Player *player);

/* Appends each player who sees the entity, once. */
void viewers_find(Simulation *sim, const Entity *entity, Players *found);
