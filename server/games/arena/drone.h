/* Guards that patrol the map and shoot at the fighters that they see. */
#pragma once

#include <freshet/game.h>

void drone_spawn(FreshetWorld world);

/* Sends it on a new round. */
void drone_patrol(FreshetEntity drone);
void drone_die(FreshetEntity drone);
