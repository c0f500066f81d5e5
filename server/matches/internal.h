/* Matchmaking. A single server is a zone of one instance, and takes the same steps.
 *
 *     terms.c       modes, codes, seats and refusals
 *     board.c       the zone's requests and matches, of which each instance has a copy
 *     queue.c       parties, and the rule that makes a table
 *     requests.c    the requests of this instance's players
 *     matchmaker.c  the decisions, which the oldest instance makes for all
 *     hosting.c     the matches of this instance
 *     gossip.c      what instances tell each other
 *
 *     owner                      matchmaker                    host
 *       | -- waiter -------------> | finds a table and a host    |
 *       | <------------- decision  |  decision ----------------> |
 *       | -- the player, by a transfer ------------------------> | starts it when all are there
 *
 * Only a request's owner and a match's host know the truth about it. They tell every change to the
 * whole zone, and repeat everything once a second. So a lost message heals by itself, and any
 * instance can take over the deciding. A decision is only advice, which the host checks: whoever
 * finds no seat there goes back to the queue, and keeps the time that they have waited. */
#pragma once

#include "server/matches/board.h"
#include "server/matches/matches.h"
#include "server/sessions/zone.h"

#define REPEAT_INTERVAL SECONDS(1)
#define SILENCE_MAX SECONDS(3)        /* Two repeats in a row have been missed by then. */
#define GATHERING_TIMEOUT SECONDS(15) /* For a transfer on a bad link. */

/* A tick stops matchmaking after this much work. A unit is about one look at a party. */
enum {
    WORK_PER_TICK = 60000,
    WORK_PER_STEP = 200,
    WORK_PER_SEAT = 500
};

/* Another instance of the zone that has spoken. */
typedef struct Neighbour {
    InstanceId id;
    Micros started_at, heard_at;
    bool is_draining;
} Neighbour;

typedef struct Matches {
    Simulation *sim;
    InstanceId own;
    Micros started_at;
    Board board;
    TAILQ_HEAD(, Waiter) due_waiters;
    TAILQ_HEAD(, Match) due_matches;
    size_t work;                               /* In this tick. */
    size_t waiters_to_check, matches_to_check; /* In this second. */
    uint32_t serials_made, public_codes_made;

    ARRAY(Neighbour) neighbours;
    Micros informed_at; /* From then on, it has had the time to hear of everything. */
    bool is_matchmaker, has_told_of_drain;
    Buffer outgoing, record;
    uint32_t outgoing_count;
    Decoder decoder;
} Matches;

static inline Micros matches_now(const Matches *matches) {
    return ticks_duration((int64_t)matches->sim->universe.tick, simulation_tick_rate(matches->sim));
}

static inline bool game_has_matches(const FreshetGame *game) {
    return game->on_match || game->on_seat;
}

/* matches.c */
const ZoneMember *zone_member(const Matches *matches, InstanceId id); /* NULL once it is gone. */
Neighbour *neighbour_with_id(const Matches *matches, InstanceId id);
bool instance_is_alive(const Matches *matches, InstanceId id);
bool instance_is_draining(const Matches *matches, InstanceId id);

/* requests.c */
/* Gives the refusal if that is certain already. Otherwise the player now waits. */
MatchRefusal requests_make(Matches *matches, Player *player, const Wish *wish);
void requests_withdraw(Matches *matches, Player *player);
void requests_adopt(Matches *matches, Player *player);
void requests_wake(Matches *matches, Waiter *waiter);
void requests_advance(Matches *matches, Waiter *waiter);
void requests_refuse(Matches *matches, Waiter *waiter, MatchRefusal refusal);
void requests_start_over(Matches *matches, Waiter *waiter);

/* matchmaker.c */
typedef struct Decision {
    MatchRefusal refusal; /* Or else the rest. */
    Code code;
    InstanceId host;
    uint32_t seat;
} Decision;

/* The match that a code stands for, or NULL. */
Match *matchmaker_find(const Matches *matches, const Code *code);

/* What speaks against a wish that has a code. `match` is the code's, or NULL. */
MatchRefusal matchmaker_objection(const Wish *wish, const Match *match);
void matchmaker_decide(Matches *matches, const Party *party);
void decision_apply(Matches *matches, Waiter *waiter, const Decision *decision);

/* hosting.c */
/* For a player who is here, with a seat in a match that is to be here. */
void hosting_receive(Matches *matches, Waiter *waiter);
void hosting_wake(Matches *matches, Match *match);
void hosting_advance(Matches *matches, Match *match);
void hosting_unseat(Matches *matches, Player *player);
void hosting_end(Matches *matches, Match *match);
FreshetMatch match_describe(const Match *match);

/* gossip.c. These gather records, which leave together. */
void gossip_waiter(Matches *matches, const Waiter *waiter);
void gossip_withdrawal(Matches *matches, const char *account);
void gossip_decision(Matches *matches, const Waiter *waiter, const Decision *decision);
void gossip_match(Matches *matches, const Match *match);
void gossip_greet(Matches *matches); /* Makes sure that a message leaves. */
void gossip_send(Matches *matches);
void gossip_send_if_full(Matches *matches);
