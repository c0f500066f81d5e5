/* A match is a world of this instance. It ends with that world, or with its last player. */
#include "server/matches/internal.h"

#include "server/game/calls.h"
#include "server/sessions/player_session.h"
#include "support/log.h"

static void set_due(Matches *matches, Match *match, bool is_due) {
    if (is_due && !match->is_due) TAILQ_INSERT_TAIL(&matches->due_matches, match, link);
    if (!is_due && match->is_due) TAILQ_REMOVE(&matches->due_matches, match, link);
    match->is_due = is_due;
}

void hosting_wake(Matches *matches, Match *match) {
    set_due(matches, match, true);
}

void hosting_advance(Matches *matches, Match *match) {
    set_due(matches, match, false);
    matches->work += WORK_PER_STEP;
    match->is_held = match->world->is_held;
    if (match->player_count)
        gossip_match(matches, match);
    else
        worlds_end(matches->sim, match->world);
}

/* The match goes into the same message as the end of the request, so the seat never looks free. */
static void seat(Matches *matches, Match *match, Waiter *waiter) {
    Simulation *sim = matches->sim;
    Player *player = waiter->player;
    player->match = match;
    player->seat = waiter->seat;
    for (size_t i = 0; i < player->view.owned.count; i++) {
        Entity *entity = handles_find(&sim->universe.entities, player->view.owned.items[i]);
        entity->was_brought = true;
    }
    if (player->seat == SPECTATOR_SEAT) {
        match->spectator_count++;
    } else {
        match->player_count++;
        seats_add(&match->taken, player->seat);
    }
    requests_withdraw(matches, player);
    gossip_match(matches, match);
    player_enter_world(sim, player, match->world, worlds_spawn_point(&sim->worlds, match->world));
    matches->work += WORK_PER_SEAT;
}

void hosting_unseat(Matches *matches, Player *player) {
    Match *match = player->match;
    player->match = NULL;
    if (player->seat == SPECTATOR_SEAT) {
        match->spectator_count--;
    } else {
        match->player_count--;
        seats_remove(&match->taken, player->seat);
    }
    hosting_wake(matches, match);
}

/* The players have left its world by now. */
void hosting_end(Matches *matches, Match *match) {
    set_due(matches, match, false);
    match->world->match = NULL;
    match->world = NULL;
    match->is_running = false;
    gossip_match(matches, match);
    board_end_match(&matches->board, match);
}

FreshetMatch match_describe(const Match *match) {
    return (FreshetMatch){.mode = match->mode.name,
                          .code = match->code.text,
                          .size = match->mode.size,
                          .teams = match->mode.teams,
                          .players = match->player_count,
                          .spectators = match->spectator_count,
                          .spectators_max = match->mode.spectators_max,
                          .rating = match->rating,
                          .drop_in = match->mode.drop_in,
                          .has_begun = match->is_running};
}

/* Any of the game's callbacks may end the world or a player, so the later ones go by ids. */
static void begin(Matches *matches, Match *match, Waiter **waiters, size_t count) {
    Simulation *sim = matches->sim;
    Failure failure;
    match->mode = waiters[0]->wish.mode;
    World *world = worlds_add(
        sim, &(FreshetWorldOptions){.width = match->mode.width, .height = match->mode.height},
        &failure);
    if (!world) {
        if (simulation_may_log(sim)) log_error("cannot open a match: %s", failure.text);
        for (size_t i = 0; i < count; i++)
            decision_apply(matches, waiters[i], &(Decision){MATCH_NO_WORLD});
        return;
    }
    world->match = match;
    match->world = world;
    match->is_running = match->is_held = true;
    match->rating = 0;
    worlds_hold(sim, world, true);
    uint64_t players[SEATS_MAX], world_id = world->id;
    for (size_t i = 0; i < count; i++) {
        players[i] = waiters[i]->player->id;
        match->rating += waiters[i]->wish.rating / (double)count;
        seat(matches, match, waiters[i]);
    }
    FreshetMatch description = match_describe(match);
    call_on_match(sim, world, &description);
    for (size_t i = 0; i < count; i++) {
        Player *player = player_with_id(sim, players[i]);
        if (player && player->match && player->match->world->id == world_id)
            call_with_player(sim, sim->game->on_seat, player);
    }
}

static bool is_present(const Waiter *waiter) {
    return waiter->player && waiter->player->state == PLAYER_PLAYING &&
           waiter->player->session->connection && !waiter->player->session->departure;
}

static void begin_if_all_are_here(Matches *matches, Match *match, uint32_t size) {
    Waiter *by_seat[SEATS_MAX] = {0};
    uint32_t count = 0;
    matches->work += match->expected.count;
    for (size_t i = 0; i < match->expected.count; i++) {
        Waiter *waiter = match->expected.items[i];
        if (waiter->seat >= size || by_seat[waiter->seat] || !is_present(waiter)) continue;
        by_seat[waiter->seat] = waiter;
        count++;
    }
    if (count == size && by_seat[0]) begin(matches, match, by_seat, count);
}

static bool has_room_for(const Match *match, const Waiter *waiter) {
    const Mode *mode = match->world ? &match->mode : &waiter->wish.mode;
    if (waiter->seat == SPECTATOR_SEAT)
        return match->world && match->spectator_count < mode->spectators_max;
    return waiter->seat < mode->size && !seats_have(&match->taken, waiter->seat) &&
           (!match->world || mode->drop_in);
}

void hosting_receive(Matches *matches, Waiter *waiter) {
    Match *match = waiter->match;
    Player *player = waiter->player;
    if (!has_room_for(match, waiter)) {
        requests_start_over(matches, waiter);
    } else if (match->world) {
        seat(matches, match, waiter);
        call_with_player(matches->sim, matches->sim->game->on_seat, player);
    } else if (waiter->wish.mode.drop_in) {
        begin(matches, match, &waiter, 1);
    } else {
        begin_if_all_are_here(matches, match, waiter->wish.mode.size);
    }
}
