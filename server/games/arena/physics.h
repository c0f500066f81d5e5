/* How a fighter moves. web/arena/physics.js does the same for the page's prediction, and
 * tests/vectors/arena.json holds the two together. */
#pragma once

#include "map.h"

typedef struct Body {
    FreshetPoint position, velocity;
} Body;

/* One tick. The velocity is what the walls left of it, so that other clients see a slide. */
Body physics_step(const Map *map, FreshetPoint position, FreshetPoint direction);
