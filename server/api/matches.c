/* The public calls on matchmaking. */
#include "server/api/handles.h"

#include "server/matches/internal.h"

#include <string.h>

bool freshet_queue(FreshetPlayer player, const FreshetMatchRequest *request) {
    Simulation *sim = player.server;
    Player *asker = PLAYER_TO_CHANGE(player);
    if (!asker || asker->state == PLAYER_LEAVING) return false;
    Wish wish;
    Failure failure = {"needs a request, and a game with on_match or on_seat"};
    bool is_login = asker->state == PLAYER_AWAITING_GAME;
    if (!request || !game_has_matches(sim->game) || !wish_read(request, &wish, &failure)) {
        MISUSE(sim, "%s", failure.text);
        return false;
    }
    wish.is_from_login = is_login;
    MatchRefusal refusal =
        code_parse(request->code, &wish.code) ? MATCH_NOT_REFUSED : MATCH_BAD_CODE;
    if (request->new_code && !*wish.code.text) wish.code = code_draw_private();
    if (!refusal) refusal = requests_make(sim->matches, asker, &wish);
    if (refusal)
        (is_login ? freshet_refuse : freshet_reject)(player, match_refusal_text(refusal));
    else if (is_login)
        freshet_accept(player);
    return !refusal;
}

void freshet_unqueue(FreshetPlayer player) {
    Player *asker = PLAYER_TO_CHANGE(player);
    if (asker) requests_withdraw(player.server->matches, asker);
}

FreshetSeat freshet_seat(FreshetPlayer player) {
    const Player *found = player_of(player);
    const Waiter *waiter = found ? found->waiter : NULL;
    const Match *match = found ? found->match : NULL;
    if (waiter)
        return (FreshetSeat){.index = -1,
                             .team = -1,
                             .mode = waiter->wish.mode.name,
                             .code = waiter->wish.code.text,
                             .spectator = waiter->wish.is_spectator,
                             .waiting = true,
                             .waited_seconds =
                                 to_seconds(matches_now(player.server->matches) - waiter->since)};
    if (!match) return (FreshetSeat){.index = -1, .team = -1, .mode = "", .code = ""};
    bool is_spectator = found->seat == SPECTATOR_SEAT;
    return (FreshetSeat){.world = world_handle(player.server, match->world),
                         .mode = match->mode.name,
                         .code = match->code.text,
                         .spectator = is_spectator,
                         .index = is_spectator ? -1 : (int)found->seat,
                         .team = is_spectator ? -1 : (int)(found->seat % match->mode.teams)};
}

/* A private table has no match until it is full, so it is described by those who wait for it.
 * Those who are away count, since a phone may lose its connection while its owner shares the code.
 */
static bool describe_code(const Matches *matches, const Code *code, FreshetMatch *found) {
    const Match *match = matchmaker_find(matches, code);
    IndexItems waiters = index_find(&matches->board.waiters_by_code, code->text);
    if (match && match->is_running) {
        *found = match_describe(match);
        return true;
    }
    uint32_t count = 0;
    for (size_t i = 0; i < waiters.count; i++) {
        const Waiter *waiter = waiters.items[i];
        if (waiter->wish.is_spectator) continue;
        *found = match_describe(&(Match){.mode = waiter->wish.mode, .player_count = ++count});
        found->mode = waiter->wish.mode.name;
        found->code = waiter->wish.code.text;
    }
    return count;
}

static bool is_open(const Matches *matches, const Match *match) {
    const Mode *mode = &match->mode;
    return match->is_running && code_is_public(&match->code) &&
           ((mode->drop_in && match->player_count < mode->size) ||
            match->spectator_count < mode->spectators_max) &&
           instance_is_alive(matches, match->host) && !instance_is_draining(matches, match->host);
}

size_t freshet_matches(FreshetServer *server, const FreshetMatchFilter *filter, FreshetMatch *found,
                       size_t capacity) {
    const FreshetMatchFilter wanted = filter ? *filter : (FreshetMatchFilter){0};
    if (!server || !capacity) return 0;
    const Matches *matches = server->matches;
    Code code;
    if (wanted.code)
        return code_parse(wanted.code, &code) && describe_code(matches, &code, found) &&
               (!wanted.mode || !strcmp(wanted.mode, found->mode));
    size_t count = 0, skipped = 0;
    for (size_t i = 0; i < matches->board.matches.count && count < capacity; i++) {
        const Match *match = matches->board.matches.items[i];
        if ((wanted.mode && strcmp(wanted.mode, match->mode.name) != 0) || !is_open(matches, match))
            continue;
        if (skipped++ >= wanted.skip) found[count++] = match_describe(match);
    }
    return count;
}
