/* Gives each party a seat, a refusal, or nothing yet. */
#include "server/matches/internal.h"

#include <math.h>
#include <string.h>

enum {
    WORK_PER_TRY = 30
};

void decision_apply(Matches *matches, Waiter *waiter, const Decision *decision) {
    Board *board = &matches->board;
    Micros now = matches_now(matches);
    Match *match = decision->refusal
                       ? NULL
                       : board_match(board, &decision->code, decision->host, &waiter->wish.mode);
    if (match && !match->is_running && !match->expected.count) match->rating = waiter->wish.rating;
    board_place(board, waiter, match, decision->seat);
    waiter->refusal = decision->refusal;
    waiter->placed_at = now;
    /* Unless the owner confirms it, the decision was lost, and is made again. */
    waiter->placed_until = now + (waiter->player ? GATHERING_TIMEOUT : SILENCE_MAX);
    if (waiter->player) requests_wake(matches, waiter);
}

static void announce(Matches *matches, const Table *table, Decision decision) {
    for (size_t i = 0; i < table->count; i++) {
        decision.seat = table->seats[i];
        gossip_decision(matches, table->waiters[i], &decision);
        decision_apply(matches, table->waiters[i], &decision);
        matches->work += WORK_PER_STEP;
    }
}

/* A stopping instance gives up the code of a match that it does not hold open, since that match's
 * players are about to ask for it elsewhere. */
Match *matchmaker_find(const Matches *matches, const Code *code) {
    IndexItems found = index_find(&matches->board.matches_by_code, code->text);
    for (size_t i = 0; i < found.count; i++) {
        Match *match = found.items[i];
        if (instance_is_alive(matches, match->host) &&
            (!instance_is_draining(matches, match->host) || (match->is_running && match->is_held)))
            return match;
    }
    return NULL;
}

MatchRefusal matchmaker_objection(const Wish *wish, const Match *match) {
    if (!match)
        return wish->is_spectator || (code_is_public(&wish->code) && !wish->mode.drop_in)
                   ? MATCH_UNKNOWN
                   : MATCH_NOT_REFUSED;
    if (!match->is_running && !match->mode.drop_in) return MATCH_NOT_REFUSED; /* It may break up. */
    Attendance all = match_attendance(match);
    uint32_t seats[SEATS_MAX];
    if (wish->is_spectator)
        return all.spectator_count < match->mode.spectators_max ? MATCH_NOT_REFUSED
                                                                : MATCH_NO_SPECTATORS;
    if (strcmp(wish->mode.name, match->mode.name) != 0) return MATCH_OTHER_MODE;
    if (!match->mode.drop_in) return MATCH_BEGUN;
    return seats_choose(&all.taken, &match->mode, wish->party_size, seats) ? MATCH_NOT_REFUSED
                                                                           : MATCH_FULL;
}

static size_t count_at(const Table *table, InstanceId id) {
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) count += table->waiters[i]->owner == id;
    return count;
}

static bool can_host(const Matches *matches, InstanceId id, const Table *table) {
    const ZoneMember *member = zone_member(matches, id);
    const Neighbour *neighbour = neighbour_with_id(matches, id);
    size_t arrivals = table->count - count_at(table, id);
    bool answers = id == matches->own ||
                   (neighbour && matches_now(matches) - neighbour->heard_at < SILENCE_MAX);
    return answers && instance_is_alive(matches, id) && !instance_is_draining(matches, id) &&
           (!arrivals || (member && member->room >= arrivals));
}

/* The instance that needs the fewest transfers, and among those the one with the most room. */
static bool choose_host(const Matches *matches, const Table *table, InstanceId *host) {
    const Zone *zone = matches->sim->zone;
    const ZoneMember *best = NULL;
    size_t most_present = 0;
    *host = matches->own;
    if (!zone) return true;
    for (size_t i = 0; i < zone->members.count; i++) {
        const ZoneMember *member = &zone->members.items[i];
        size_t present = count_at(table, member->id);
        bool is_better =
            !best || (present != most_present ? present > most_present : member->room > best->room);
        if (!is_better || !can_host(matches, member->id, table)) continue;
        best = member;
        most_present = present;
        *host = member->id;
    }
    return best;
}

static void open_match(Matches *matches, const Table *table, Code code) {
    Decision decision = {.code = code};
    if (!choose_host(matches, table, &decision.host)) return;
    while (!*decision.code.text) {
        code = code_of_public(++matches->public_codes_made);
        if (!index_find(&matches->board.matches_by_code, code.text).count) decision.code = code;
        matches->work += WORK_PER_TRY;
    }
    announce(matches, table, decision);
}

static bool find_seats(const Matches *matches, const Match *match, Table *table) {
    Attendance all = match_attendance(match);
    return seats_choose(&all.taken, &match->mode, table->count, table->seats) &&
           can_host(matches, match->host, table);
}

/* The fullest goes first, so that players gather in few matches. */
static const Match *find_open_match(Matches *matches, const Party *party, Table *table) {
    const Board *board = &matches->board;
    const Match *best = NULL;
    size_t most = 0;
    double range = party_rating_range(party, matches_now(matches));
    matches->work += board->matches.count;
    for (size_t i = 0; i < board->matches.count; i++) {
        const Match *match = board->matches.items[i];
        size_t count = match->player_count + match->expected.count;
        if (count <= most || match->player_count >= match->mode.size || !match->mode.drop_in ||
            fabs(match->rating - party->rating) > range || !code_is_public(&match->code) ||
            strcmp(match->mode.name, party->wish->mode.name) != 0 ||
            !find_seats(matches, match, table))
            continue;
        best = match;
        most = count;
    }
    return best;
}

static void join(Matches *matches, const Party *party, const Match *match, Table *table) {
    Decision decision = {.code = match->code, .host = match->host};
    if (instance_is_draining(matches, match->host)) {
        /* The match may just have been released, and the news of that be under way. */
        if (matches_now(matches) - party->since < SILENCE_MAX) return;
        decision.refusal = MATCH_STOPPING;
    } else if (party->wish->is_spectator) {
        if (!match->is_running) return;
        table->seats[0] = SPECTATOR_SEAT;
        if (!can_host(matches, match->host, table)) decision.refusal = MATCH_NO_SPECTATORS;
    } else if (!match->mode.drop_in) {
        return;
    } else if (!find_seats(matches, match, table)) {
        const ZoneMember *host = zone_member(matches, match->host);
        if (!host || host->room >= table->count) return; /* It is silent, and may be dead. */
        decision.refusal = MATCH_FULL;
    }
    announce(matches, table, decision);
}

void matchmaker_decide(Matches *matches, const Party *party) {
    const Wish *wish = party->wish;
    const Match *match = NULL;
    MatchRefusal refusal = MATCH_NOT_REFUSED;
    Table table;
    table.count = party->members.count;
    for (size_t i = 0; i < table.count; i++) {
        table.waiters[i] = party->members.items[i];
        table.seats[i] = 0;
    }
    matches->work += WORK_PER_TRY;
    if (*wish->code.text) {
        match = matchmaker_find(matches, &wish->code);
        refusal = matchmaker_objection(wish, match);
    } else if (wish->mode.drop_in) {
        match = find_open_match(matches, party, &table);
    }

    if (refusal)
        announce(matches, &table, (Decision){refusal});
    else if (match)
        join(matches, party, match, &table);
    else if (wish->mode.drop_in ? seats_choose(&(SeatSet){0}, &wish->mode, table.count, table.seats)
                                : table_form(&table, party, matches_now(matches), &matches->work))
        open_match(matches, &table, wish->code);
}
