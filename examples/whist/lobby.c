/* Finding a table, and the leaderboard. Players wait in the home world, and have no avatar. */
#include "whist.h"

/* This runs again in each instance that the player is moved to, perhaps with a request open. */
void lobby_join(FreshetPlayer player) {
    if (freshet_saved(player, "rating").type == FRESHET_NONE)
        freshet_player_set(player, "rating", freshet_int(FIRST_RATING));
    lobby_tell(player);
}

void lobby_tell(FreshetPlayer player) {
    FreshetSeat seat = freshet_seat(player);
    freshet_send(player, "queue",
                 FRESHET_STRUCT_OF(freshet_bool(seat.waiting), freshet_string(seat.code)));
}

void lobby_refuse(FreshetPlayer player, const char *reason) {
    freshet_reject(player, reason);
    lobby_tell(player);
}

static void ask(FreshetPlayer player, const char *mode, FreshetMatchRequest request) {
    request.mode = (FreshetMode){mode, .size = SEATS, .teams = TEAMS, .spectators_max = 16};
    request.rating = (double)rating_of(player);
    if (freshet_queue(player, &request)) lobby_tell(player);
}

/* Two who give the same word are partners. */
void lobby_find(FreshetPlayer player, FreshetValue party) {
    ask(player, RATED,
        (FreshetMatchRequest){.party = party.as.string, .party_size = party.length ? 2 : 0});
}

void lobby_host(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    ask(player, "friendly", (FreshetMatchRequest){.new_code = true});
}

/* A mistyped code would open a table of its own. */
void lobby_sit(FreshetPlayer player, FreshetValue code) {
    FreshetMatch match;
    FreshetMatchFilter filter = {.code = code.as.string};
    if (freshet_matches(player.server, &filter, &match, 1))
        ask(player, "friendly", (FreshetMatchRequest){.code = code.as.string});
    else
        freshet_reject(player, "No table has that code");
}

void lobby_spectate(FreshetPlayer player, FreshetValue code) {
    freshet_queue(player, &(FreshetMatchRequest){.code = code.as.string, .spectator = true});
}

void lobby_cancel(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_unqueue(player);
    lobby_tell(player);
}

void lobby_tables(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    FreshetMatch found[ROWS_MAX];
    FreshetValue codes[ROWS_MAX];
    size_t count = freshet_matches(player.server, NULL, found, ROWS_MAX);
    for (size_t i = 0; i < count; i++) codes[i] = freshet_string(found[i].code);
    freshet_answer(player, freshet_list(codes, count));
}

static void answer_ranks(FreshetServer *server, const FreshetAnswer *ranks) {
    (void)server;
    if (ranks->ok)
        freshet_answer(ranks->player, ranks->value);
    else
        freshet_reject(ranks->player, "The leaderboard cannot be read just now");
}

void lobby_ranks(FreshetPlayer player, FreshetValue around_me) {
    FreshetScoreQuery query = {.board = RATED, .count = ROWS_MAX};
    if (around_me.as.boolean) query.around = freshet_player_account(player);
    freshet_score_list(player.server, &query,
                       &(FreshetCallback){.run = answer_ranks, .player = player});
}
