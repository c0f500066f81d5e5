/* A player's name as the scoreboard has room for it. */
#pragma once

#include "rules.h"

#include <freshet/game.h>

typedef struct ShortName {
    char text[SCORE_NAME_BYTES_MAX + 1];
} ShortName;

/* A long name loses its middle. One that somebody in `world` already has gets a number. */
ShortName short_name_choose(FreshetWorld world, const char *name);
