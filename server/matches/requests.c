/* A request waits, is given a seat, travels to the seat's host, and ends there. */
#include "server/matches/internal.h"

#include "server/game/calls.h"
#include "server/sessions/player_session.h"

#include <string.h>

#define DECISION_SPREAD MILLIS(500) /* By then the others at a table have been heard of. */

static void set_due(Matches *matches, Waiter *waiter, bool is_due) {
    if (is_due && !waiter->is_due) TAILQ_INSERT_TAIL(&matches->due_waiters, waiter, link);
    if (!is_due && waiter->is_due) TAILQ_REMOVE(&matches->due_waiters, waiter, link);
    waiter->is_due = is_due;
}

void requests_wake(Matches *matches, Waiter *waiter) {
    set_due(matches, waiter, true);
}

static void own(Matches *matches, Waiter *waiter, Player *player) {
    player->waiter = waiter;
    waiter->player = player;
    waiter->owner = matches->own;
    waiter->serial = ++matches->serials_made;
    waiter->is_in_transit = false;
    requests_wake(matches, waiter);
}

static void disown(Matches *matches, Waiter *waiter) {
    set_due(matches, waiter, false);
    waiter->player->waiter = NULL;
    waiter->player = NULL;
}

static MatchRefusal objection(const Matches *matches, const Player *player, const Wish *wish) {
    const Simulation *sim = matches->sim;
    if (player->match) return MATCH_SEATED_ALREADY;
    if (sim->draining && !sim->zone) return MATCH_STOPPING;
    if (!*wish->code.text) return wish->is_spectator ? MATCH_UNKNOWN : MATCH_NOT_REFUSED;
    const Match *match = matchmaker_find(matches, &wish->code);
    /* The matchmaker may know of a match that this instance has not heard of yet. */
    if (match ? instance_is_draining(matches, match->host) : !matches->is_matchmaker)
        return MATCH_NOT_REFUSED;
    return matchmaker_objection(wish, match);
}

MatchRefusal requests_make(Matches *matches, Player *player, const Wish *wish) {
    const Waiter *earlier = player->waiter;
    /* A game that asks in on_login or on_join asks again when the player reaches the host. */
    if (earlier && earlier->match) return MATCH_NOT_REFUSED;
    MatchRefusal refusal = objection(matches, player, wish);
    if (refusal) return refusal;
    bool goes_on = earlier && !strcmp(earlier->wish.mode.name, wish->mode.name);
    Waiter *waiter =
        waiter_create(player->account, wish, goes_on ? earlier->since : matches_now(matches));
    requests_withdraw(matches, player);
    own(matches, waiter, player);
    return MATCH_NOT_REFUSED;
}

void requests_withdraw(Matches *matches, Player *player) {
    Waiter *waiter = player->waiter;
    if (!waiter) return;
    disown(matches, waiter);
    if (waiter->is_posted) gossip_withdrawal(matches, waiter->account);
    board_remove(&matches->board, waiter);
}

/* The record leaves at once, so that it is at the target ahead of the player. */
void matches_hand_over(Simulation *sim, Player *player) {
    Matches *matches = sim->matches;
    Waiter *waiter = player->waiter;
    if (!waiter) return;
    disown(matches, waiter);
    if (!waiter->is_posted) board_post(&matches->board, waiter);
    board_set_ready(&matches->board, waiter, false);
    waiter->is_in_transit = true;
    waiter->heard_at = matches_now(matches);
    gossip_waiter(matches, waiter);
    gossip_send(matches);
}

/* An account is in one instance at a time, so whatever the board has for it is now this one's. */
void requests_adopt(Matches *matches, Player *player) {
    Waiter *waiter = board_waiter(&matches->board, player->account);
    if (!waiter || waiter->player) return;
    board_set_ready(&matches->board, waiter, false);
    waiter->refusal = MATCH_NOT_REFUSED;
    waiter->placed_until = matches_now(matches) + GATHERING_TIMEOUT;
    own(matches, waiter, player);
    gossip_waiter(matches, waiter);
}

void requests_refuse(Matches *matches, Waiter *waiter, MatchRefusal refusal) {
    Simulation *sim = matches->sim;
    Player *player = waiter->player;
    bool is_from_login = waiter->wish.is_from_login;
    const char *text = match_refusal_text(refusal);
    requests_withdraw(matches, player);
    if (sim->game->on_queue_refused)
        call_on_queue_refused(sim, player, text);
    else if (is_from_login)
        player_remove(sim, player, refusal == MATCH_STOPPING ? CODE_STOPPING : CODE_KICKED, text);
    else
        player_reject(sim, player, 0, text, NULL);
}

/* It rests until the next check of the board, so that a failure cannot repeat at full speed. */
void requests_start_over(Matches *matches, Waiter *waiter) {
    board_place(&matches->board, waiter, NULL, 0);
    waiter->serial = ++matches->serials_made;
    gossip_waiter(matches, waiter);
}

static void on_transfer_answered(FreshetServer *sim, const FreshetAnswer *answer) {
    Player *player = player_with_id(sim, answer->player.id);
    if (!answer->ok && player && player->waiter) requests_start_over(sim->matches, player->waiter);
}

static bool has_lost_seat(const Matches *matches, const Waiter *waiter) {
    const Match *match = waiter->match;
    Micros now = matches_now(matches);
    bool lacks_somebody = !match->is_running && !match->mode.drop_in &&
                          now - waiter->placed_at > DECISION_SPREAD &&
                          match_attendance(match).player_count < match->mode.size;
    return lacks_somebody || now > waiter->placed_until || !waiter->player->session->connection ||
           !instance_is_alive(matches, match->host) || instance_is_draining(matches, match->host);
}

static void set_off(Matches *matches, const Waiter *waiter) {
    Zone *zone = matches->sim->zone;
    if (waiter->player->session->departure) return;
    FreshetTransferOptions options = {.zone = zone->name,
                                      .instance = zone_member(matches, waiter->match->host)->name,
                                      .then.run = on_transfer_answered};
    zone->transfer(zone, waiter->player, &options, (Bytes){0});
}

void requests_advance(Matches *matches, Waiter *waiter) {
    const Simulation *sim = matches->sim;
    bool is_connected = waiter->player->session->connection;
    set_due(matches, waiter, false);
    matches->work += WORK_PER_STEP;
    if (waiter->player->state != PLAYER_PLAYING) return;
    if (sim->draining && !sim->zone) waiter->refusal = MATCH_STOPPING;
    if (waiter->refusal) {
        requests_refuse(matches, waiter, waiter->refusal);
    } else if (!waiter->match) {
        if (waiter->is_posted && is_connected == (waiter->party != NULL)) return;
        if (!waiter->is_posted) board_post(&matches->board, waiter);
        board_set_ready(&matches->board, waiter, is_connected);
        gossip_waiter(matches, waiter);
    } else if (has_lost_seat(matches, waiter)) {
        requests_start_over(matches, waiter);
    } else if (waiter->match->host != matches->own) {
        set_off(matches, waiter);
    } else {
        hosting_receive(matches, waiter);
    }
}
