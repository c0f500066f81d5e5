/* A match is a world. It begins with its first player and ends with its last. */
#pragma once

#include "map.h"
#include "scoreboard.h"

typedef struct MatchCode {
    char text[MATCH_CODE_BYTES_MAX + 1];
} MatchCode;

/* A world's data. */
typedef struct Match {
    MatchCode code;
    Map map;
    FreshetEntity scoreboard;
    Round round;
} Match;

/* A player's data: what outlasts a death. */
typedef struct Seat {
    MatchCode code;
    ShortName name;
    Score score;
} Seat;

static inline const Map *match_map(FreshetWorld world) {
    return &((const Match *)freshet_world_data(world))->map;
}

void match_login(FreshetPlayer player);
void match_join(FreshetPlayer player);

/* Sends what a page needs and no entity holds: the map, and which row of the scores is its own. */
void match_introduce(FreshetPlayer player);
void match_leave(FreshetPlayer player);
