/* A match is a world. It begins with its first player and ends with its last. */
#pragma once

#include "map.h"
#include "rules.h"

typedef struct MatchCode {
    char text[MATCH_CODE_BYTES_MAX + 1];
} MatchCode;

/* A world's data. */
typedef struct Match {
    MatchCode code;
    Map map;
    FreshetEntity scoreboard;
} Match;

/* A player's data: what outlasts a death. */
typedef struct Seat {
    MatchCode code;
    int kills, deaths;
} Seat;

static inline const Map *match_map(FreshetWorld world) {
    return &((const Match *)freshet_world_data(world))->map;
}

void match_login(FreshetPlayer player);
void match_join(FreshetPlayer player);
void match_send_map(FreshetPlayer player);
void match_leave(FreshetPlayer player);
