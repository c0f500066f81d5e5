/* The scores, on a hidden entity that every player of the match watches. */
#pragma once

#include <freshet/game.h>

void scoreboard_publish(FreshetWorld world);

/* `killer` is none for a drone. */
void scoreboard_count_kill(FreshetPlayer killer, FreshetPlayer victim);
