/* Who waits and what is played in the whole zone, as far as this instance has heard. */
#pragma once

#include "server/game/simulation.h"
#include "server/matches/queue.h"
#include "server/store/instance_id.h"

typedef struct Match Match;
typedef struct Waiter Waiter;

/* One request for a seat. An account has one at most. */
struct Waiter {
    char *account;
    InstanceId owner; /* Where the player is. */
    uint32_t serial;  /* A decision is for one owner and serial, so a late one does nothing. */
    Wish wish;
    Micros since, heard_at;
    bool is_in_transit; /* The player has left its owner, and is expected at another. */

    Party *party; /* While it is ready for a seat. */
    Match *match; /* Once it has been given one. */
    uint32_t seat;
    Micros placed_at, placed_until;

    bool is_posted; /* It is on the board. */
    size_t index;

    /* Of this instance's own. */
    Player *player;
    MatchRefusal refusal;
    bool is_due;
    TAILQ_ENTRY(Waiter) link;
};

/* It exists while it runs, and while anybody is on the way to it. */
struct Match {
    Code code;
    InstanceId host;
    Mode mode;
    double rating; /* Of those who began it. */
    bool is_running, is_held;
    SeatSet taken;
    uint32_t player_count, spectator_count;
    ARRAY(Waiter *) expected;
    Micros heard_at;
    size_t index;

    /* Of this instance's own. */
    World *world;
    bool is_due;
    TAILQ_ENTRY(Match) link;
};

typedef struct Board {
    Simulation *sim; /* The game may be looking at what is removed. */
    ARRAY(Waiter *) waiters;
    ARRAY(Match *) matches;
    Index waiters_by_account, waiters_by_code, matches_by_code;
    MatchQueue queue;
} Board;

void board_free(Board *board);

Waiter *waiter_create(const char *account, const Wish *wish, Micros since);
Waiter *board_waiter(const Board *board, const char *account);

/* It takes the place of the account's earlier one. */
void board_post(Board *board, Waiter *waiter);
void board_remove(Board *board, Waiter *waiter); /* Posted or not. */

void board_set_ready(Board *board, Waiter *waiter, bool is_ready);

/* With no match, it takes the seat away. */
void board_place(Board *board, Waiter *waiter, Match *match, uint32_t seat);

Match *board_find_match(const Board *board, const Code *code, InstanceId host);

/* Adds it if it is missing, for a caller who then runs it or places somebody at it. */
Match *board_match(Board *board, const Code *code, InstanceId host, const Mode *mode);
void board_end_match(Board *board, Match *match);

/* With those who are on the way. */
typedef struct Attendance {
    SeatSet taken;
    uint32_t player_count, spectator_count;
} Attendance;

Attendance match_attendance(const Match *match);
