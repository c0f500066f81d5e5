#include "server/matches/queue.h"

#include "server/matches/board.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct Key {
    char text[sizeof(Wish) + 32];
} Key;

/* The length of the mode's name keeps that name apart from the party's. */
static Key key_of(const Wish *wish, bool of_party) {
    const Mode *mode = &wish->mode;
    Key key;
    snprintf(key.text, sizeof key.text, "%u %u %d %d %s %u %zu %s%s", mode->size, mode->teams,
             mode->drop_in, wish->is_spectator, wish->code.text, of_party ? wish->party_size : 0,
             strlen(mode->name), mode->name, of_party ? wish->party : "");
    return key;
}

static bool goes_before(const Party *a, const Party *b) {
    if (a->rating != b->rating) return a->rating < b->rating;
    return a->since != b->since ? a->since < b->since : a->number < b->number;
}

static size_t place_in_pool(const Party *party) {
    size_t low = 0, high = party->pool->parties.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (goes_before(party->pool->parties.items[middle], party))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void set_line(Party *party, PartyList *line) {
    if (party->line) TAILQ_REMOVE(party->line, party, link);
    party->line = line;
    if (line) TAILQ_INSERT_TAIL(line, party, link);
}

static void enter_pool(MatchQueue *queue, Party *party) {
    party->wish = &party->members.items[0]->wish;
    party->number = ++queue->parties_made;
    party->rating = 0;
    party->since = LONG_AGO;
    for (size_t i = 0; i < party->members.count; i++) {
        const Waiter *member = party->members.items[i];
        /* Friends who share a code meet whatever their ratings. */
        if (!*party->wish->code.text) party->rating += member->wish.rating;
        party->since = MAX(party->since, member->since);
    }
    party->rating /= (double)party->members.count;

    Key key = key_of(party->wish, false);
    Pool *pool = index_find_one(&queue->pools, key.text);
    if (!pool) {
        pool = NEW(Pool);
        pool->key = copy_string(key.text);
        index_add(&queue->pools, key.text, pool);
    }
    party->pool = pool;
    size_t place = place_in_pool(party);
    ARRAY_RESERVE(pool->parties, pool->parties.count + 1);
    Party **at = pool->parties.items + place;
    memmove(at + 1, at, (pool->parties.count++ - place) * sizeof(Party *));
    *at = party;
    pool->player_count += party->members.count;
    set_line(party, &queue->fresh);
}

static void leave_pool(MatchQueue *queue, Party *party) {
    Pool *pool = party->pool;
    size_t place = place_in_pool(party);
    Party **at = pool->parties.items + place;
    memmove(at, at + 1, (--pool->parties.count - place) * sizeof(Party *));
    pool->player_count -= party->members.count;
    party->pool = NULL;
    set_line(party, NULL);
    if (pool->parties.count) return;
    index_remove(&queue->pools, pool->key, pool);
    free(pool->parties.items);
    free(pool->key);
    free(pool);
}

static void stop_forming(MatchQueue *queue, Party *party) {
    if (party->key) index_remove(&queue->forming, party->key, party);
    free(party->key);
    party->key = NULL;
}

static void destroy(Party *party) {
    free(party->members.items);
    free(party);
}

void match_queue_init(MatchQueue *queue) {
    TAILQ_INIT(&queue->fresh);
    TAILQ_INIT(&queue->retries);
}

void match_queue_add(MatchQueue *queue, Waiter *waiter) {
    Party *party = NULL;
    if (waiter->wish.party_size > 1) {
        Key key = key_of(&waiter->wish, true);
        party = index_find_one(&queue->forming, key.text);
        if (!party) {
            party = NEW(Party);
            party->key = copy_string(key.text);
            index_add(&queue->forming, key.text, party);
        }
    }
    waiter->party = party = party ? party : NEW(Party);
    ARRAY_PUSH(party->members, waiter);
    if (party->members.count < waiter->wish.party_size) return;
    stop_forming(queue, party);
    enter_pool(queue, party);
}

void match_queue_remove(MatchQueue *queue, Waiter *waiter) {
    Party *party = waiter->party;
    bool was_whole = party->pool;
    waiter->party = NULL;
    if (was_whole) leave_pool(queue, party);
    for (size_t i = party->members.count; i--;)
        if (party->members.items[i] == waiter) ARRAY_SWAP_REMOVE(party->members, i);
    if (!was_whole && party->members.count) return;
    stop_forming(queue, party);
    /* Another player with the same key may be waiting for just such a gap. */
    for (size_t i = 0; i < party->members.count; i++)
        match_queue_add(queue, party->members.items[i]);
    destroy(party);
}

void match_queue_retry(MatchQueue *queue, Party *party) {
    if (party->pool && !party->line) set_line(party, &queue->retries);
}

Party *match_queue_next(MatchQueue *queue) {
    Party *party = TAILQ_FIRST(TAILQ_EMPTY(&queue->fresh) ? &queue->retries : &queue->fresh);
    if (party) set_line(party, NULL);
    return party;
}

double party_rating_range(const Party *party, Micros now) {
    const Mode *mode = &party->wish->mode;
    return mode->rating_range + mode->rating_range_per_second * to_seconds(now - party->since);
}

/* ---- Making a table ---- */

/* The parties chosen so far: the largest first, and among equals the strongest. */
typedef struct Lineup {
    const Mode *mode;
    const Party *parties[SEATS_MAX];
    size_t count, player_count;
} Lineup;

static bool is_seated_before(const Party *a, const Party *b) {
    if (a->members.count != b->members.count) return a->members.count > b->members.count;
    return a->rating != b->rating ? a->rating > b->rating : goes_before(a, b);
}

/* Giving each party to the emptiest team, and among those the weakest, makes even teams. Filling
 * one team after the other fits some mixes of sizes that this does not. */
static bool seat_parties(const Lineup *lineup, bool evenly, Table *table) {
    uint32_t teams = lineup->mode->teams, team_size = lineup->mode->size / teams;
    uint32_t filled[SEATS_MAX] = {0};
    double strength[SEATS_MAX] = {0};
    table->count = 0;
    for (size_t i = 0; i < lineup->count; i++) {
        const Party *party = lineup->parties[i];
        uint32_t best = teams;
        for (uint32_t team = 0; team < teams; team++) {
            if (filled[team] + party->members.count > team_size) continue;
            if (best == teams ||
                (evenly && (filled[team] != filled[best] ? filled[team] < filled[best]
                                                         : strength[team] < strength[best])))
                best = team;
        }
        if (best == teams) return false;
        for (size_t member = 0; member < party->members.count; member++) {
            table->waiters[table->count] = party->members.items[member];
            table->seats[table->count++] = best + teams * filled[best]++;
            strength[best] += party->rating;
        }
    }
    return true;
}

static bool seat(const Lineup *lineup, Table *table, size_t *work) {
    *work += lineup->count * lineup->mode->teams;
    return seat_parties(lineup, true, table) || seat_parties(lineup, false, table);
}

static bool try_to_add(Lineup *lineup, const Party *party, Table *table, size_t *work) {
    size_t size = party->members.count, place = lineup->count;
    if (lineup->player_count + size > lineup->mode->size) return false;
    while (place && is_seated_before(party, lineup->parties[place - 1])) place--;
    const Party **at = lineup->parties + place;
    size_t behind_bytes = (lineup->count++ - place) * sizeof(Party *);
    memmove(at + 1, at, behind_bytes);
    *at = party;
    if (size == 1 || seat(lineup, table, work)) {
        lineup->player_count += size;
        return true;
    }
    memmove(at, at + 1, behind_bytes);
    lineup->count--;
    return false;
}

bool table_form(Table *table, const Party *first, Micros now, size_t *work) {
    const Pool *pool = first->pool;
    Lineup lineup = {&first->wish->mode, {first}, 1, first->members.count};
    if (pool->player_count < lineup.mode->size) return false;
    Party *const *parties = pool->parties.items;
    size_t below = place_in_pool(first), above = below + 1, too_large = SEATS_MAX + 1;
    double low = first->rating, high = low, range = party_rating_range(first, now);
    for (; lineup.player_count < lineup.mode->size; ++*work) {
        bool can_go_down = below && high - parties[below - 1]->rating <= range;
        bool can_go_up = above < pool->parties.count && parties[above]->rating - low <= range;
        if (!can_go_down && !can_go_up) return false;
        bool goes_down = can_go_down && (!can_go_up || first->rating - parties[below - 1]->rating <=
                                                           parties[above]->rating - first->rating);
        const Party *next = goes_down ? parties[--below] : parties[above++];
        if (next->members.count >= too_large) continue;
        if (try_to_add(&lineup, next, table, work)) {
            low = fmin(low, next->rating);
            high = fmax(high, next->rating);
        } else {
            too_large = next->members.count;
        }
    }
    return seat(&lineup, table, work);
}
