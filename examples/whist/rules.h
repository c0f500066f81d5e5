/* Short whist, which knows nothing of a server.
 *
 * Four players get seven cards each. Partners sit opposite, so seat N is in team N % 2. Each must
 * follow the suit that was led if they can. The highest trump takes the trick, or else the highest
 * card of that suit, and its player leads. The first team with four tricks wins. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SEATS = 4,
    TEAMS = 2,
    SUITS = 4,
    RANKS = 7, /* From the eight to the ace. */
    CARDS = SUITS * RANKS,
    HAND_CARDS = CARDS / SEATS,
    TRICKS_TO_WIN = 4
};

/* A card is its suit times RANKS, plus its rank. A set of cards has a bit for each. */
typedef uint32_t Cards;

typedef struct Deal {
    Cards hands[SEATS];
    int trump, turn, tricks[TEAMS];
    int leader, trick[SEATS], played; /* A full trick stays until the next lead. */
} Deal;

Cards deal_playable(const Deal *deal); /* For the seat whose turn it is. */
int deal_lowest_playable(const Deal *deal);
void deal_play(Deal *deal, int card);

/* What each winner gains and each loser loses, by Elo's formula on the teams' mean ratings. */
int rating_stake(double winners, double losers);
