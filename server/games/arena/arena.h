/* arena: a top-down shooter with many matches in one process. docs/arena.md is the tour. */
#pragma once

#include <freshet/game.h>

/* What the game's own flags set. */
typedef struct ArenaSettings {
    int64_t match_size;
    int64_t drones;
    int64_t kills_to_win;
} ArenaSettings;

extern ArenaSettings arena_settings;
extern const FreshetGame arena_game;
