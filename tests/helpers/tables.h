/* A game that only writes down what it hears of matches, connections and stops. */
#pragma once

#include "support/buffer.h"

#include <freshet/game.h>

extern const FreshetGame tables_game;

/* The lines since the last call, each of which ends in "; ". They last until the test ends. */
const char *tables_take_news(FreshetServer *server);
