/* A match. The table is an entity that all see, and each player's avatar holds their hand. */
#include "whist.h"

#include <string.h>

enum {
    RESULT_SECONDS = 3 /* For which the last trick stays on the table. */
};

int64_t turn_seconds = 20;

static void show_cards(FreshetEntity seat, const char *field, Cards cards) {
    FreshetValue items[HAND_CARDS];
    size_t count = 0;
    for (int card = 0; card < CARDS; card++)
        if (cards >> card & 1) items[count++] = freshet_int(card);
    freshet_set(seat, field, freshet_list(items, count));
}

/* Only what differs is sent, so this can set everything. */
static void show(const Table *table) {
    const Deal *deal = &table->deal;
    FreshetValue trick[SEATS];
    for (int i = 0; i < deal->played; i++) trick[i] = freshet_int(deal->trick[i]);
    freshet_set(table->entity, "trick", freshet_list(trick, (size_t)deal->played));
    freshet_set(table->entity, "leader", freshet_int(deal->leader));
    freshet_set(table->entity, "turn", freshet_int(deal->turn));
    freshet_set(table->entity, "tricks",
                FRESHET_LIST_OF(freshet_int(deal->tricks[0]), freshet_int(deal->tricks[1])));
    for (int i = 0; i < SEATS; i++) {
        FreshetEntity seat = freshet_avatar(table->players[i]);
        show_cards(seat, "hand", deal->hands[i]);
        show_cards(seat, "playable", i == deal->turn && !table->is_over ? deal_playable(deal) : 0);
    }
}

static double team_rating(const Table *table, int team) {
    return (double)(rating_of(table->players[team]) + rating_of(table->players[team + TEAMS])) / 2;
}

/* One callback's changes are saved together, so a crash keeps all of these or none. */
static void rate(const Table *table, int winners) {
    int stake = rating_stake(team_rating(table, winners), team_rating(table, !winners));
    for (int i = 0; i < SEATS; i++) {
        FreshetPlayer player = table->players[i];
        int change = i % TEAMS == winners ? stake : -stake;
        FreshetValue rating = freshet_int(rating_of(player) + change);
        freshet_player_set(player, "rating", rating);
        freshet_player_set(player, "last_change", freshet_int(change));
        if (freshet_player_is_saved(player))
            freshet_score_put(player.server, RATED, freshet_player_account(player), rating,
                              freshet_string(freshet_player_name(player)));
    }
    freshet_commit(table->entity.server, NULL);
}

static void clear_away(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)timer;
    freshet_world_destroy(world);
}

static void finish(FreshetWorld world, int winners) {
    Table *table = freshet_world_data(world);
    if (table->is_over) return;
    table->is_over = true;
    if (table->is_rated) rate(table, winners);
    show(table);
    freshet_set(table->entity, "winners", freshet_int(winners));
    freshet_timer_cancel(table->turn_timer);
    freshet_timer_start(world,
                        &(FreshetTimerOptions){.after_seconds = RESULT_SECONDS, .run = clear_away});
}

static void time_out(FreshetWorld world, const FreshetTimerOptions *timer);

static void begin_turn(FreshetWorld world) {
    Table *table = freshet_world_data(world);
    int64_t ends_at = (int64_t)freshet_tick(world.server) + turn_seconds * TICK_RATE;
    show(table);
    freshet_set(table->entity, "turn_ends_at", freshet_int(ends_at));
    freshet_timer_cancel(table->turn_timer);
    table->turn_timer = freshet_timer_start(
        world, &(FreshetTimerOptions){.after_seconds = (double)turn_seconds, .run = time_out});
}

static void play(FreshetWorld world, int card) {
    Deal *deal = &((Table *)freshet_world_data(world))->deal;
    deal_play(deal, card);
    if (deal->tricks[deal->turn % TEAMS] == TRICKS_TO_WIN)
        finish(world, deal->turn % TEAMS);
    else
        begin_turn(world);
}

static void time_out(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)timer;
    const Table *table = freshet_world_data(world);
    play(world, deal_lowest_playable(&table->deal));
}

/* Each card goes to one of the places that are still free in the hands. */
static Deal shuffle_and_deal(FreshetWorld world) {
    Deal deal = {.trump = (int)(freshet_random(world) * SUITS)};
    int places[CARDS];
    for (int i = 0; i < CARDS; i++) places[i] = i % SEATS;
    for (int card = CARDS; card--;) {
        int place = (int)(freshet_random(world) * (card + 1));
        deal.hands[places[place]] |= 1U << card;
        places[place] = places[card];
    }
    deal.turn = deal.leader = (int)(freshet_random(world) * SEATS);
    return deal;
}

void table_begin(FreshetWorld world, const FreshetMatch *match) {
    Table *table = freshet_world_data(world);
    FreshetPoint here = freshet_spawn_point(world);
    *table = (Table){.deal = shuffle_and_deal(world),
                     .entity = freshet_spawn(world, "table", here),
                     .is_rated = !strcmp(match->mode, RATED)};
    freshet_set(table->entity, "code", freshet_string(match->code));
    freshet_set(table->entity, "trump", freshet_int(table->deal.trump));
    freshet_set(table->entity, "winners", freshet_int(-1));
    for (size_t i = 0; i < SEATS; i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        FreshetEntity seat = freshet_spawn_avatar(player, "seat", here);
        table->players[freshet_seat(player).index] = player;
        freshet_set(seat, "index", freshet_int(freshet_seat(player).index));
        freshet_set(seat, "strength", freshet_int(rating_of(player)));
    }
    begin_turn(world);
}

void table_play(FreshetPlayer player, FreshetValue card) {
    FreshetSeat seat = freshet_seat(player);
    const Table *table = freshet_world_data(seat.world);
    if (!table || table->is_over || seat.index != table->deal.turn)
        freshet_reject(player, "It is not your turn");
    else if (!(table->deal.hands[seat.index] >> card.as.integer & 1))
        freshet_reject(player, "You do not have that card");
    else if (!(deal_playable(&table->deal) >> card.as.integer & 1))
        freshet_reject(player, "You must follow suit");
    else
        play(seat.world, (int)card.as.integer);
}

void table_quit(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    FreshetSeat seat = freshet_seat(player);
    if (seat.spectator)
        freshet_move_player(player, freshet_home(player.server), (FreshetPoint){0});
    else if (seat.world.id)
        finish(seat.world, !seat.team);
}

void table_connection(FreshetPlayer player, bool connected) {
    freshet_set(freshet_avatar(player), "away", freshet_bool(!connected));
}

/* A player who is leaving can still be rated. A restart is nobody's fault, and rates nobody. */
void table_leave(FreshetPlayer player) {
    FreshetSeat seat = freshet_seat(player);
    bool is_restart = !strcmp(freshet_leave_reason(player), FRESHET_LEAVE_STOPPING);
    if (seat.world.id && !seat.spectator && !is_restart) finish(seat.world, !seat.team);
}
