#include <criterion/criterion.h>
#include <freshet/test.h>

static void grant(FreshetPlayer player, FreshetValue amount) {
    int64_t gems = freshet_player_get(player, "gems").as.integer + amount.as.integer;
    freshet_player_set(player, "gems", freshet_int(gems));
    freshet_score_put(player.server, "gems", freshet_player_account(player), freshet_int(gems),
                      freshet_none());
    freshet_answer(player, freshet_int(gems));
}

static void pass_on(FreshetServer *server, const FreshetAnswer *ranks) {
    (void)server;
    freshet_answer(ranks->player, ranks->value);
}

static void top(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_score_list(player.server, &(FreshetScoreQuery){"gems"},
                       &(FreshetCallback){pass_on, player});
}

Test(requests, reach_an_offline_account_once_across_a_crash) {
    const FreshetField ranks = {.type = FRESHET_LIST,
                                .members = FRESHET_FIELDS({.name = "id", .type = FRESHET_STRING},
                                                          {.name = "score", .type = FRESHET_INT})};
    const FreshetGame game = {
        .id = "gems",
        .kinds = FRESHET_KINDS({.name = "unused"}),
        .player_fields = FRESHET_FIELDS({.name = "gems", .type = FRESHET_INT}),
        .commands = FRESHET_COMMANDS({"top", .run = top, .answer = ranks}),
        .requests =
            FRESHET_COMMANDS({"grant", {.type = FRESHET_INT}, grant, {.type = FRESHET_INT}})};
    FreshetTest *test = freshet_test_start(&game, NULL);
    freshet_client_leave(freshet_test_join(test, "ann", NULL));
    freshet_test_settle(test);
    cr_assert_eq(freshet_player_count(freshet_home(freshet_test_server(test))), 0);
    for (int i = 0; i < 2; i++) {
        FRESHET_EXPECT_JSON(freshet_test_request(test, "grant", "guest:ann", "order", "5")->value,
                            "5");
        freshet_test_restart(test, NULL);
    }
    cr_assert_str_eq(freshet_test_request(test, "grant", "guest:bob", NULL, "5")->code,
                     "no-account");

    FreshetClient *ann = freshet_test_join(test, "ann", NULL);
    FRESHET_EXPECT_JSON(freshet_test_take(test, ann, FRESHET_EVENT_MESSAGE, "gems")->value, "5");
    FRESHET_EXPECT_JSON(freshet_test_call(test, ann, "top", NULL)->value,
                        "[{\"id\": \"guest:ann\", \"score\": 5}]");
    freshet_test_end(test);
}
