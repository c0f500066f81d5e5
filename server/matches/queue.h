/* Those who are ready for a seat, by party and by rating, and the rule that makes a table of them.
 * It knows no player, instance or clock. */
#pragma once

#include "server/matches/terms.h"
#include "support/clock.h"
#include "support/containers/index.h"

#include <sys/queue.h>

struct Waiter;
typedef struct Party Party;
typedef TAILQ_HEAD(PartyList, Party) PartyList;

/* The whole parties that could share a table, by rating and then by age. */
typedef struct Pool {
    char *key;
    ARRAY(Party *) parties;
    size_t player_count;
} Pool;

/* Someone who comes alone is a party of one. */
struct Party {
    ARRAY(struct Waiter *) members;
    char *key;  /* While it lacks members. */
    Pool *pool; /* Once it has them all. The rest is set then too. */
    const Wish *wish;
    double rating; /* The mean. */
    Micros since;  /* Of the member who asked last. */
    uint64_t number;
    PartyList *line;
    TAILQ_ENTRY(Party) link;
};

typedef struct MatchQueue {
    Index pools, forming;
    uint64_t parties_made;
    PartyList fresh, retries; /* Whose turn it is. Newcomers go ahead of repeated tries. */
} MatchQueue;

/* Players, each with the seat that is meant for them. */
typedef struct Table {
    struct Waiter *waiters[SEATS_MAX];
    uint32_t seats[SEATS_MAX];
    size_t count;
} Table;

void match_queue_init(MatchQueue *queue); /* It must not move, and holds no memory when empty. */
void match_queue_add(MatchQueue *queue, struct Waiter *waiter);
void match_queue_remove(MatchQueue *queue, struct Waiter *waiter);

/* Gives a whole party another turn, since its range has grown. */
void match_queue_retry(MatchQueue *queue, Party *party);
Party *match_queue_next(MatchQueue *queue);

/* How far apart the ratings at this party's table may be by now. */
double party_rating_range(const Party *party, Micros now);

/* Fills a table around `first` with the parties nearest in rating, in teams as even as it finds.
 * Adds the number of parties that it looked at to `*work`. */
bool table_form(Table *table, const Party *first, Micros now, size_t *work);
