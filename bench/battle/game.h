/* nanommo with events. A player who joins with load_join_text has no character, sees what a watcher
 * would, and is sent that load. */
#pragma once

#include <freshet/game.h>

FreshetGame battle_game(void); /* For the calling thread. */
