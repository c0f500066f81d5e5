/* Changes to an entity that also concern its owner, its timers or the running callback. */
#pragma once

#include "server/game/simulation.h"

void entity_assign(Simulation *sim, Entity *entity, size_t field, FreshetValue conformed);
void entity_set_owner(Simulation *sim, Entity *entity, Player *player);
void entity_remove(Simulation *sim, Entity *entity);
