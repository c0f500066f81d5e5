#include "tests/store/bank.h"

TestSuite(guests, .init = make_folder, .fini = remove_folder);

#define NAME_REFUSED "refused[\"name\",\"That name is taken. Try another name\"]\n"
#define OWN_REFUSED                                                                                \
    "refused[\"name\",\"You are already playing under this name, in another tab or window\"]\n"

Test(guests, a_claim_outlasts_the_server_and_only_its_secret_opens_it) {
    for (int start = 0; start < 2; start++) {
        Scenario *run = start_saving(&bank);
        enter(run, "bob");
        cr_assert(freshet_player_is_saved(freshet_player_named(run->server, "bob")));
        leave(run, "bob");
        assert_text(log_in(run, "bob", "wrong"), NAME_REFUSED);
        assert_text(log_in_with(run, "\"bob\""), NAME_REFUSED);
        scenario_rest(run, SECONDS(2));
        assert_text(log_in(run, " bob", "bob-secre"), NAME_REFUSED);
        scenario_stop(run);
    }
}

Test(guests, a_secret_takes_over_in_the_grace_time_but_not_a_live_connection) {
    for (int saving = 0; saving < 2; saving++) {
        Scenario *run = scenario_start(&(ScenarioOptions){
            .game = &bank, .host = {.data_path = saving ? folder : NULL, .players_max = 1}});
        FreshetEntity bob = enter(run, "bob");
        assert_text(log_in(run, "bob", "bob-secret"), OWN_REFUSED);
        await_grace(run, "bob");
        assert_text(log_in(run, "bob", "wrong"), NAME_REFUSED);
        assert_text(log_in_with(run, "\"bob\""), NAME_REFUSED);
        assert_contains(log_in(run, "bob", "bob-secret"), "\"resumed\":false,\"commands\":0");
        assert_int(avatar_of(run, "bob").id, bob.id);
        scenario_stop(run);
    }
}

Test(guests, without_a_folder_a_claim_ends_with_its_player) {
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &bank});
    freshet_set(enter(run, "bob"), "gold", freshet_int(5));
    leave(run, "bob");
    assert_contains(log_in(run, "bob", "another"), "welcome");
    assert_json(freshet_get(avatar_of(run, "bob"), "gold"), "0");
    scenario_stop(run);
}

Test(guests, one_without_a_secret_claims_nothing_and_cannot_be_taken_over) {
    Scenario *run = start_saving(&bank);
    log_in_with(run, "\"bob\"");
    cr_assert_not(freshet_player_is_saved(freshet_player_named(run->server, "bob")));
    freshet_set(avatar_of(run, "bob"), "gold", freshet_int(5));
    await_grace(run, "bob");
    assert_text(log_in_with(run, "\"bob\""), NAME_REFUSED);
    assert_text(log_in(run, "bob", "bob-secret"), NAME_REFUSED);
    leave(run, "bob");
    assert_json(freshet_get(enter(run, "bob"), "gold"), "0");
    scenario_stop(run);
}

Test(guests, generated_names_avoid_claimed_ones_and_are_not_saved) {
    Scenario *run = start_saving(&bank);
    enter(run, "Player-1");
    leave(run, "Player-1");
    assert_contains(log_in_with(run, "{\"secret\":\"Player-1-secret\"}"), "\"Player-3\"");
    leave(run, "Player-3");
    enter(run, "Player-3");
    scenario_stop(run);
}

static void refuse_once(FreshetPlayer player) {
    static bool refused;
    if (refused) freshet_accept(player);
    if (!refused) freshet_refuse(player, "No");
    refused = true;
}

Test(guests, a_refused_login_claims_nothing) {
    FreshetGame game = bank;
    game.on_login = refuse_once;
    Scenario *run = start_saving(&game);
    assert_contains(log_in(run, "bob", "first"), "refused[\"game\"");
    assert_contains(log_in(run, "bob", repeated("x", 129)), "128 bytes at most");
    assert_contains(log_in_with(run, "{\"name\":\"bob\",\"secret\":7}"), "refused[\"args\"");
    enter(run, "bob");
    scenario_stop(run);
}

static Account seen_accounts[4];

static void note_account_and_refuse(FreshetPlayer player) {
    static size_t count;
    snprintf(seen_accounts[count++].text, sizeof(Account), "%s", freshet_player_account(player));
    freshet_refuse(player, "No");
}

Test(guests, the_account_of_a_refused_login_goes_to_nobody_else) {
    FreshetGame game = bank;
    game.on_login = note_account_and_refuse;
    for (int start = 0; start < 2; start++) {
        Scenario *run = start_saving(&game);
        assert_contains(log_in(run, "bob", "first"), "refused[\"game\"");
        assert_contains(log_in(run, "bob", "second"), "refused[\"game\"");
        scenario_stop(run);
    }
    for (size_t i = 0; i < COUNT_OF(seen_accounts); i += 2) {
        assert_text(seen_accounts[i].text, "guest:bob");
        assert_contains(seen_accounts[i + 1].text, "guest:bob#");
    }
}

Test(guests, of_two_logins_that_wait_for_the_store_together_one_gets_in) {
    Scenario *run = start_saving(&bank);
    Raw *raws[] = {raw_connect(run), raw_connect(run), raw_connect(run)};
    for (size_t i = 0; i < COUNT_OF(raws); i++)
        raw_send(raws[i], MESSAGE_LOGIN, "[{\"name\":\"bob\",\"secret\":\"s\"}]");
    raw_send(raws[0], MESSAGE_LEAVE, "[]");
    raw_send(raws[1], MESSAGE_LOGIN, "[\"ann\"]");
    assert_contains(raw_replies(raws[1]), "already logged in");
    assert_text(raw_replies(raws[2]), OWN_REFUSED);
    assert_int(run->host->sim.players.count, 1);
    for (size_t i = 0; i < COUNT_OF(raws); i++) raw_free(raws[i]);
    scenario_stop(run);
}

Test(guests, bans_and_their_removal_outlast_the_server) {
    Failure failure;
    Scenario *run = start_saving(&bank);
    bans_add(&run->host->accounts, &(BanOrder){BAN_NAME, "ann", "Rude", SECONDS(60)}, NULL,
             &failure);
    bans_add(&run->host->accounts, &(BanOrder){BAN_ADDRESS, "2001:db8::1", NULL, 0}, NULL,
             &failure);
    bans_add(&run->host->accounts, &(BanOrder){BAN_NAME, "bob", NULL, 0}, NULL, &failure);
    scenario_rest(run, MILLIS(100));
    bans_remove(&run->host->accounts, BAN_NAME, "bob", &failure);
    scenario_stop(run);

    run = start_saving(&bank);
    assert_int(bans_list(&run->host->accounts)->count, 2);
    assert_contains(log_in(run, "ann", "s"), "[\"banned\",\"Rude\"]");
    enter(run, "bob");
    scenario_stop(run);
    run = scenario_start(
        &(ScenarioOptions){.game = &bank, .host.data_path = folder, .start = SECONDS(61)});
    enter(run, "ann");
    scenario_stop(run);
}
