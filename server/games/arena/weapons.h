/* The commands that shoot. Each takes an angle in radians. */
#pragma once

#include <freshet/game.h>

void weapons_fire_bolt(FreshetPlayer player, FreshetValue radians);

/* Instant, and judged by what the shooter's screen showed. */
void weapons_fire_rail(FreshetPlayer player, FreshetValue radians);
