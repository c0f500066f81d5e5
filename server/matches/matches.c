#include "server/matches/internal.h"

#define LISTENING_TIME (REPEAT_INTERVAL * 3 / 2)
#define MEMORY_TIME                                                                                \
    SECONDS(120) /* How long a place waits for a player whose instance has died.                   \
                  */

const ZoneMember *zone_member(const Matches *matches, InstanceId id) {
    const Zone *zone = matches->sim->zone;
    for (size_t i = 0; zone && i < zone->members.count; i++)
        if (zone->members.items[i].id == id) return &zone->members.items[i];
    return NULL;
}

Neighbour *neighbour_with_id(const Matches *matches, InstanceId id) {
    for (size_t i = 0; i < matches->neighbours.count; i++)
        if (matches->neighbours.items[i].id == id) return &matches->neighbours.items[i];
    return NULL;
}

bool instance_is_alive(const Matches *matches, InstanceId id) {
    return id == matches->own || zone_member(matches, id);
}

bool instance_is_draining(const Matches *matches, InstanceId id) {
    if (id == matches->own) return matches->sim->draining;
    const Neighbour *neighbour = neighbour_with_id(matches, id);
    return neighbour && neighbour->is_draining;
}

/* The oldest decides, so an instance that starts never competes with one that is deciding. */
static void elect(Matches *matches) {
    const Zone *zone = matches->sim->zone;
    Micros now = matches_now(matches);
    if (zone && !zone->is_reachable)
        matches->informed_at = now + LISTENING_TIME;
    else if (!zone || (zone->members.count <= 1 && !matches->neighbours.count))
        matches->informed_at = LONG_AGO;
    matches->is_matchmaker = !matches->sim->draining && now >= matches->informed_at;
    for (size_t i = matches->neighbours.count; i--;) {
        const Neighbour *other = &matches->neighbours.items[i];
        bool is_older = other->started_at != matches->started_at
                            ? other->started_at < matches->started_at
                            : other->id < matches->own;
        if (instance_is_alive(matches, other->id))
            matches->is_matchmaker &= !is_older || other->is_draining;
        else if (now - other->heard_at > SILENCE_MAX)
            ARRAY_SWAP_REMOVE(matches->neighbours, i);
    }
}

/* Whether an instance goes on speaking, and no longer of something that it last told then. */
static bool has_dropped(const Matches *matches, InstanceId id, Micros heard_at) {
    const Neighbour *neighbour = neighbour_with_id(matches, id);
    return neighbour && neighbour->heard_at - heard_at > SILENCE_MAX;
}

static void check_waiter(Matches *matches, Waiter *waiter) {
    Board *board = &matches->board;
    Micros now = matches_now(matches), silence = now - waiter->heard_at;
    if (waiter->party) match_queue_retry(&board->queue, waiter->party);
    if (waiter->player) {
        gossip_waiter(matches, waiter);
        if (!waiter->party || matches->sim->draining) requests_wake(matches, waiter);
        return;
    }
    if (silence > MEMORY_TIME ||
        (!waiter->is_in_transit && has_dropped(matches, waiter->owner, waiter->heard_at))) {
        board_remove(board, waiter);
        return;
    }
    if (waiter->match ? now > waiter->placed_until : silence > SILENCE_MAX)
        board_place(board, waiter, NULL, 0);
    if (silence <= SILENCE_MAX) return;
    /* The player may come back to an instance that starts after theirs has died. */
    waiter->is_in_transit |= !instance_is_alive(matches, waiter->owner);
    if (waiter->is_in_transit && matches->is_matchmaker) gossip_waiter(matches, waiter);
}

static void check_match(Matches *matches, Match *match) {
    if (match->world)
        gossip_match(matches, match);
    else if (match->is_running && (!instance_is_alive(matches, match->host) ||
                                   has_dropped(matches, match->host, match->heard_at)))
        board_end_match(&matches->board, match);
}

/* Each tick checks a share of the board. Counting down, no removal makes it skip an item. */
static void check_board(Matches *matches) {
    const Board *board = &matches->board;
    uint32_t interval = whole_ticks_in(REPEAT_INTERVAL, simulation_tick_rate(matches->sim));
    uint32_t ticks_left = interval - (uint32_t)(matches->sim->universe.tick % interval);
    if (ticks_left == interval) {
        matches->waiters_to_check = board->waiters.count;
        matches->matches_to_check = board->matches.count;
        gossip_greet(matches);
    }
    for (size_t n = (matches->waiters_to_check + ticks_left - 1) / ticks_left; n--;) {
        if (--matches->waiters_to_check < board->waiters.count)
            check_waiter(matches, board->waiters.items[matches->waiters_to_check]);
        gossip_send_if_full(matches);
    }
    for (size_t n = (matches->matches_to_check + ticks_left - 1) / ticks_left; n--;) {
        if (--matches->matches_to_check < board->matches.count)
            check_match(matches, board->matches.items[matches->matches_to_check]);
        gossip_send_if_full(matches);
    }
}

/* A newcomer is decided before the next is read, so that tables fill in the order of asking. */
static bool take_step(Matches *matches) {
    MatchQueue *queue = &matches->board.queue;
    Match *match = TAILQ_FIRST(&matches->due_matches);
    Waiter *waiter = TAILQ_FIRST(&matches->due_waiters);
    if (match) {
        hosting_advance(matches, match);
    } else if (waiter && !(matches->is_matchmaker && !TAILQ_EMPTY(&queue->fresh))) {
        requests_advance(matches, waiter);
    } else {
        const Party *party = matches->is_matchmaker ? match_queue_next(queue) : NULL;
        if (!party) return false;
        matchmaker_decide(matches, party);
    }
    return true;
}

void matches_update(Simulation *sim) {
    Matches *matches = sim->matches;
    matches->is_matchmaker &= !sim->draining;
    while (!sim->stopping && matches->work < WORK_PER_TICK && take_step(matches))
        gossip_send_if_full(matches);
}

void matches_run_tick(Simulation *sim) {
    Matches *matches = sim->matches;
    if (!game_has_matches(sim->game)) return;
    matches->work = 0;
    elect(matches);
    /* The next in line takes over as soon as it hears. */
    if (sim->draining && !matches->has_told_of_drain) gossip_greet(matches);
    check_board(matches);
    matches_update(sim);
    gossip_send(matches);
}

MatchesCensus matches_census(const Simulation *sim) {
    MatchesCensus census = {0};
    for (size_t i = 0; i < sim->players.count; i++)
        census.waiting_players += sim->players.items[i]->waiter != NULL;
    for (size_t i = 0; i < sim->worlds.list.count; i++)
        census.running_matches += sim->worlds.list.items[i]->match != NULL;
    return census;
}

/* ---- What the simulation tells ---- */

static void on_login(Simulation *sim, Player *player) {
    requests_adopt(sim->matches, player);
}

static void on_player_changed(Simulation *sim, Player *player) {
    if (player->waiter) requests_wake(sim->matches, player->waiter);
    if (player->match && player->match->world != player->view.world)
        hosting_unseat(sim->matches, player);
}

static void on_gone(Simulation *sim, Player *player) {
    if (player->match) hosting_unseat(sim->matches, player);
    if (sim->zone && sim->stopping) matches_hand_over(sim, player);
    requests_withdraw(sim->matches, player);
}

static void on_world_changed(Simulation *sim, World *world) {
    if (world->match && world->ending)
        hosting_end(sim->matches, world->match);
    else if (world->match)
        hosting_wake(sim->matches, world->match);
}

void matches_open(Simulation *sim, Micros started_at) {
    static const MatchListener LISTENER = {on_login, on_player_changed, on_gone, on_world_changed};
    Matches *matches = sim->matches = NEW(Matches);
    sim->match_listener = &LISTENER;
    *matches = (Matches){.sim = sim,
                         .own = sim->zone ? sim->zone->id : 0,
                         .started_at = started_at,
                         .board.sim = sim};
    matches->informed_at = matches_now(matches) + LISTENING_TIME;
    match_queue_init(&matches->board.queue);
    TAILQ_INIT(&matches->due_waiters);
    TAILQ_INIT(&matches->due_matches);
    elect(matches);
}

void matches_close(Simulation *sim) {
    Matches *matches = sim->matches;
    if (!matches) return;
    gossip_send(matches);
    board_free(&matches->board);
    buffer_free(&matches->outgoing);
    buffer_free(&matches->record);
    decoder_free(&matches->decoder);
    free(matches->neighbours.items);
    free(matches);
}
