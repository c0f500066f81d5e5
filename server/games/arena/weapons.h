/* Bolts and the rail. The commands that shoot take an angle in radians. */
#pragma once

#include <freshet/game.h>

/* A bolt walks to the wall that will stop it, so its whole flight is one record. */
void bolt_launch(FreshetEntity shooter, double radians);

/* Each tick: hurts what the bolt touches. */
void bolt_collide(FreshetEntity bolt);

void weapons_fire_bolt(FreshetPlayer player, FreshetValue radians);

/* Instant, and judged by what the shooter's screen showed. */
void weapons_fire_rail(FreshetPlayer player, FreshetValue radians);
