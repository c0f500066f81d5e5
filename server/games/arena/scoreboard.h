/* The scores of a round, on a hidden entity that every player of the match watches. */
#pragma once

#include "short_name.h"

typedef struct Score {
    int kills, deaths;
} Score;

typedef struct KeptScore {
    char account[KEPT_ACCOUNT_BYTES_MAX + 1];
    Score score;
} KeptScore;

typedef struct Round {
    ShortName winner;                /* Empty until it is won. */
    KeptScore kept[KEPT_SCORES_MAX]; /* Of those who left. The newest replaces the oldest. */
    size_t next_kept;
} Round;

void scoreboard_publish(FreshetWorld world);

/* Keeps a leaving player's score until the round ends. */
void scoreboard_keep(FreshetPlayer player);

/* Gives a player back the score that they left with. False if there is none. */
bool scoreboard_restore(FreshetPlayer player);

/* `killer` is none for a drone. */
void scoreboard_count_kill(FreshetPlayer killer, FreshetPlayer victim);

/* True in the pause after a winning kill, while the result stands. */
bool scoreboard_is_final(FreshetWorld world);
