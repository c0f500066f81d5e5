/* Player fields, requests and leaderboards, for tests/e2e/store/requests.js. */
#include <freshet/game.h>

#include <stddef.h>

static const FreshetField card = {.type = FRESHET_INT};

static void grant(FreshetPlayer player, FreshetValue id) {
    size_t count = freshet_player_get(player, "cards").length;
    if (id.as.integer < 0) {
        freshet_reject(player, "There is no such card");
        return;
    }
    freshet_player_set_item(player, "cards", count, id);
    freshet_score_put(player.server, "cards", freshet_player_account(player),
                      freshet_int((int64_t)count + 1), freshet_none());
    freshet_answer(player, freshet_player_get(player, "cards"));
}

static void pass_on(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    if (answer->ok)
        freshet_answer(answer->player, answer->value);
    else
        freshet_reject(answer->player, answer->code);
}

static void top(FreshetPlayer nobody, FreshetValue nothing) {
    (void)nothing;
    freshet_score_list(nobody.server, &(FreshetScoreQuery){.board = "cards", .count = 10},
                       &(FreshetCallback){.run = pass_on, .player = nobody});
}

static void give(FreshetPlayer player, FreshetValue account) {
    freshet_request(player.server,
                    &(FreshetRequest){.name = "grant",
                                      .account = account.as.string,
                                      .args = freshet_player_get(player, "cards").as.items[0],
                                      .then = {.run = pass_on, .player = player}});
    freshet_player_set_item(player, "cards", 0, freshet_none());
}

static void hoard(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    static FreshetValue cards[16000];
    for (int i = 0; i < 16000; i++) cards[i] = freshet_int(1000000 + i);
    freshet_player_set(player, "cards", freshet_list(cards, 16000));
}

int main(int argc, char **argv) {
    const FreshetField cards = {
        .name = "cards", .type = FRESHET_LIST, .item = &card, .max_length = 16000};
    const FreshetField ranks = {.type = FRESHET_LIST,
                                .members = FRESHET_FIELDS({.name = "id", .type = FRESHET_STRING},
                                                          {.name = "score", .type = FRESHET_INT})};
    const FreshetGame game = {
        .id = "shop",
        .kinds = FRESHET_KINDS({.name = "unused"}),
        .player_fields = (const FreshetField[]){cards, {0}},
        .commands = FRESHET_COMMANDS({"give", {.type = FRESHET_STRING}, give, cards},
                                     {"hoard", .run = hoard}),
        .requests =
            FRESHET_COMMANDS({"grant", card, grant, cards}, {"top", .run = top, .answer = ranks})};
    return freshet_main(argc, argv, &game);
}
