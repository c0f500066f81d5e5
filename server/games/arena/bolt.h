/* Projectiles. A bolt walks to the wall that will stop it, so its whole flight is one record. */
#pragma once

#include <freshet/game.h>

void bolt_launch(FreshetEntity shooter, double radians);

/* Each tick: hurts what the bolt touches. */
void bolt_collide(FreshetEntity bolt);
