/* What the parts of the game share. game.c has the schema, and says which of these runs when. */
#pragma once

#include "rules.h"

#include <freshet/game.h>

enum {
    TICK_RATE = 20,
    FIRST_RATING = 1000,
    ROWS_MAX = 10 /* Of the leaderboard, and of the list of tables. */
};

#define RATED "rated" /* The name of the public mode, and of its leaderboard. */

/* The data of a match's world. */
typedef struct Table {
    Deal deal;
    FreshetPlayer players[SEATS];
    FreshetEntity entity;
    FreshetTimer turn_timer;
    bool is_rated, is_over;
} Table;

extern const FreshetGame whist;
extern int64_t turn_seconds;

void lobby_join(FreshetPlayer player);
void lobby_tell(FreshetPlayer player);
void lobby_refuse(FreshetPlayer player, const char *reason);
void lobby_find(FreshetPlayer player, FreshetValue party);
void lobby_host(FreshetPlayer player, FreshetValue nothing);
void lobby_sit(FreshetPlayer player, FreshetValue code);
void lobby_spectate(FreshetPlayer player, FreshetValue code);
void lobby_cancel(FreshetPlayer player, FreshetValue nothing);
void lobby_tables(FreshetPlayer player, FreshetValue nothing);
void lobby_ranks(FreshetPlayer player, FreshetValue around_me);

void table_begin(FreshetWorld world, const FreshetMatch *match);
void table_play(FreshetPlayer player, FreshetValue card);
void table_quit(FreshetPlayer player, FreshetValue nothing);
void table_connection(FreshetPlayer player, bool connected);
void table_leave(FreshetPlayer player);

static inline int64_t rating_of(FreshetPlayer player) {
    return freshet_player_get(player, "rating").as.integer;
}
