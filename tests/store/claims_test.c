#include "server/sessions/sessions.h"
#include "tests/store/bank.h"

TestSuite(claims, .init = make_folder, .fini = remove_folder);

#define DAYS(count) SECONDS(86400LL * (count))

static const char *account_of_player(Scenario *run, const char *name) {
    return formatted("%s", freshet_player_account(freshet_player_named(run->server, name)));
}

static Scenario *start_on(Micros date, Micros claim_lifetime) {
    return scenario_start(
        &(ScenarioOptions){.game = &bank,
                           .host = {.data_path = folder, .claim_lifetime = claim_lifetime},
                           .start = date});
}

static void earn_and_leave(Scenario *run, const char *name, int gold) {
    freshet_set(enter(run, name), "gold", freshet_int(gold));
    leave(run, name);
}

static FreeingResult free_name(Scenario *run, const char *text) {
    Name name;
    cr_assert(name_normalize(text, &name));
    Freeing freeing;
    freeing_start(&freeing, &run->host->accounts, &name);
    AWAIT(run, freeing.result.state != FREEING_UNDER_WAY, SECONDS(1));
    return freeing.result;
}

/* As release 0.1 stored a guest: a record, and no claim. */
static void store_without_claim(Scenario *run, const char *name, int gold) {
    Identity identity = {0};
    Buffer record = {0};
    identity_set_secret(&identity, name, text_bytes(formatted("%s-secret", name)));
    value_pack(
        &record,
        FRESHET_STRUCT_OF(
            freshet_named("secret", freshet_bytes(identity.secret_hash, SECRET_HASH_BYTES)),
            freshet_named("fields", FRESHET_STRUCT_OF(freshet_named("gold", freshet_int(gold))))),
        STRUCTS_AS_STORED);
    store_put(run->host->sim.saves.store, SPACE_ACCOUNTS, account_of_guest(name).text,
              buffer_bytes(&record));
    store_put(run->host->sim.saves.store, SPACE_NAMES, NAMES_VERSION_KEY, (Bytes){0});
    buffer_free(&record);
}

static const char *const LOOK_ALIKES[] = {"ann lee",       "ANN LEE",     "\u0410nn Lee",
                                          "Ann\u00A0Lee",  "Ann  Lee",    "An\u200Dn Lee",
                                          "Ann Lee\uFE0F", "\uFF21nn Lee"};

static void assert_look_alikes_refused(Scenario *run) {
    for (size_t i = 0; i < COUNT_OF(LOOK_ALIKES); i++) {
        assert_contains(log_in(run, LOOK_ALIKES[i], "other"), "taken, as 'Ann Lee'");
        assert_contains(log_in_with(run, formatted("\"%s\"", LOOK_ALIKES[i])),
                        "taken, as 'Ann Lee'");
    }
}

Test(claims, look_alikes_are_one_name_online_and_offline) {
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &bank});
    scenario_join(run, "Ann Lee");
    assert_look_alikes_refused(run);
    assert_text(freshet_player_name(freshet_player_named(run->server, "ann lee")), "Ann Lee");
    scenario_stop(run);

    run = start_saving(&bank);
    earn_and_leave(run, "Ann Lee", 5);
    scenario_stop(run);
    run = start_saving(&bank);
    assert_look_alikes_refused(run);
    enter(run, "Anna Lee");
    scenario_stop(run);
}

Test(claims, an_owner_gets_in_under_any_spelling) {
    for (int saving = 0; saving < 2; saving++) {
        Scenario *run = scenario_start(
            &(ScenarioOptions){.game = &bank, .host.data_path = saving ? folder : NULL});
        freshet_set(enter(run, "Ann"), "gold", freshet_int(5));
        assert_contains(log_in(run, "ann", "Ann-secret"), "another tab");
        await_grace(run, "Ann");
        assert_contains(log_in(run, "ann", "Ann-secret"), "\"name\":\"Ann\"");
        if (saving) leave(run, "Ann");
        if (saving) assert_contains(log_in(run, "ANN", "Ann-secret"), "\"name\":\"Ann\"");
        assert_json(freshet_get(avatar_of(run, "Ann"), "gold"), "5");
        scenario_stop(run);
    }
}

Test(claims, an_owner_takes_over_from_a_silent_link_before_it_times_out) {
    Scenario *run = start_saving(&bank);
    FreshetEntity bob = enter(run, "bob");
    AWAIT(run, login_may_take_over(accounts_player_named(&run->host->accounts, "bob")), SECONDS(6));
    cr_assert(freshet_player_connected(freshet_player_named(run->server, "bob")));
    assert_int(enter(run, "bob").id, bob.id);
    scenario_stop(run);
}

Test(claims, a_live_link_is_never_taken_for_a_silent_one) {
    Scenario *run = start_saving(&bank);
    scenario_join(run, "bob");
    for (int i = 0; i < 300; i++) {
        scenario_rest(run, MILLIS(100));
        cr_assert_not(login_may_take_over(accounts_player_named(&run->host->accounts, "bob")));
    }
    scenario_stop(run);
}

Test(claims, an_unsaved_guests_account_is_never_used_again) {
    const char *logins[] = {"\"ann\"", "{}", "\"ann\"", "{}",
                            "{\"name\":\"ann\",\"secret\":\"s\"}"};
    const char *accounts[COUNT_OF(logins)];
    for (size_t i = 0; i < COUNT_OF(logins); i++) {
        Scenario *run = start_saving(&bank);
        log_in_with(run, logins[i]);
        accounts[i] = formatted("%s", run->host->sim.players.items[0]->account);
        for (size_t earlier = 0; earlier < i; earlier++)
            cr_assert_str_neq(accounts[earlier], accounts[i]);
        scenario_stop(run);
    }
    assert_text(accounts[4], "guest:ann");
}

Test(claims, names_that_were_stored_apart_all_keep_their_owners) {
    Scenario *run = start_saving(&bank);
    const char *names[] = {"Ann", "ann", "\u0410nn"};
    for (int i = 0; i < 3; i++) store_without_claim(run, names[i], i + 1);
    scenario_stop(run);

    for (int start = 0; start < 2; start++) {
        run = start_saving(&bank);
        assert_contains(log_in(run, "ANN", "other"), "taken");
        assert_contains(log_in(run, "ann", "Ann-secret"), "taken");
        for (int i = 0; i < 3; i++) {
            assert_int(freshet_get(enter(run, names[i]), "gold").as.integer, i + 1);
            assert_text(account_of_player(run, names[i]), formatted("guest:%s", names[i]));
        }
        assert_int(run->host->sim.players.count, 3);
        scenario_stop(run);
    }

    run = start_saving(&bank);
    FreeingResult result = free_name(run, "ann");
    cr_assert(result.freed == 1 && result.remaining == 2);
    assert_contains(log_in(run, "ann", "other"), "taken");
    enter(run, "Ann");
    scenario_stop(run);
}

Test(claims, a_record_that_came_after_the_index_keeps_its_owner) {
    Scenario *run = start_saving(&bank);
    store_without_claim(run, "Ann", 5);
    assert_contains(log_in(run, "Ann", "other"), "taken");
    assert_contains(log_in(run, "ann", "other"), "taken");
    assert_json(freshet_get(enter(run, "Ann"), "gold"), "5");
    scenario_stop(run);
}

Test(claims, a_freed_name_passes_on_without_its_account) {
    Scenario *run = start_saving(&bank);
    assert_int(free_name(run, "ann").state, FREEING_UNCLAIMED);
    freshet_set(enter(run, "ann"), "gold", freshet_int(5));
    assert_int(free_name(run, "ann").state, FREEING_IN_USE);
    leave(run, "ann");
    assert_int(free_name(run, "ANN").state, FREEING_DONE);
    assert_contains(log_in(run, "ann", "new"), "welcome");
    const char *account = account_of_player(run, "ann");
    assert_contains(account, "guest:ann#");
    assert_json(freshet_get(avatar_of(run, "ann"), "gold"), "0");
    scenario_stop(run);

    run = start_saving(&bank);
    assert_contains(log_in(run, "ann", "ann-secret"), "taken");
    assert_contains(log_in(run, "ann", "new"), "welcome");
    assert_text(account_of_player(run, "ann"), account);
    leave(run, "ann");
    assert_int(free_name(run, "ann").state, FREEING_DONE);
    assert_json(freshet_get(enter(run, "ann"), "gold"), "5");
    scenario_stop(run);
}

Test(claims, an_erased_player_leaves_its_name_and_not_its_account) {
    Scenario *run = start_saving(&bank);
    earn_and_leave(run, "ann", 5);
    store_put(run->host->sim.saves.store, SPACE_ACCOUNTS, "guest:ann", (Bytes){0});
    assert_contains(log_in(run, "ann", "new"), "welcome");
    assert_contains(account_of_player(run, "ann"), "guest:ann#");
    scenario_stop(run);
}

Test(claims, one_expires_only_with_a_lifetime_and_its_owner_may_still_return) {
    Scenario *run = start_on(0, 0);
    earn_and_leave(run, "ann", 5);
    earn_and_leave(run, "bob", 7);
    scenario_stop(run);
    const Micros kept[][2] = {{DAYS(9999), 0}, {DAYS(29), DAYS(30)}};
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        run = start_on(kept[i][0], kept[i][1]);
        assert_contains(log_in(run, "ann", "new"), "taken");
        scenario_stop(run);
    }

    run = start_on(DAYS(40), DAYS(30));
    assert_contains(log_in(run, "ann", "new"), "welcome");
    assert_json(freshet_get(avatar_of(run, "ann"), "gold"), "0");
    assert_json(freshet_get(enter(run, "bob"), "gold"), "7");
    scenario_stop(run);

    run = start_on(DAYS(41), 0);
    assert_contains(log_in(run, "ann", "ann-secret"), "taken");
    assert_contains(log_in(run, "bob", "new"), "taken");
    scenario_stop(run);
}

Test(claims, playing_renews_one) {
    Scenario *run = start_on(0, SECONDS(8));
    enter(run, "ann");
    scenario_rest(run, SECONDS(20));
    leave(run, "ann");
    assert_contains(log_in(run, "ann", "new"), "taken");
    scenario_rest(run, SECONDS(10));
    assert_contains(log_in(run, "ann", "new"), "welcome");
    scenario_stop(run);
}

Test(claims, a_ban_covers_look_alikes_unless_it_was_stored_for_one_spelling) {
    Scenario *run = start_saving(&bank);
    Buffer record = {0};
    value_pack(&record, FRESHET_STRUCT_OF(freshet_named("reason", freshet_string("Impostor"))),
               STRUCTS_AS_STORED);
    store_put(run->host->sim.saves.store, SPACE_BANS, "name:\u0410nn", buffer_bytes(&record));
    buffer_free(&record);
    cr_assert(bans_add(&run->host->accounts, &(BanOrder){.kind = BAN_NAME, .subject = "Eve"}, NULL,
                       &(Failure){0}));
    scenario_stop(run);

    run = start_saving(&bank);
    assert_contains(log_in(run, "\u0410nn", "s"), "Impostor");
    enter(run, "Ann");
    assert_contains(log_in(run, "EV\u0415", "s"), "banned");
    scenario_stop(run);
}

Test(claims, a_ban_on_an_unsaved_account_holds_for_the_next_visit) {
    Scenario *run = start_saving(&bank);
    log_in_with(run, "\"eve\"");
    BanOrder order = {.kind = BAN_ACCOUNT, .subject = account_of_player(run, "eve")};
    cr_assert(bans_add(&run->host->accounts, &order, NULL, &(Failure){0}));
    assert_contains(log_in_with(run, "\"eve\""), "banned");
    assert_contains(log_in(run, "eve", "s"), "banned");
    cr_assert(bans_remove(&run->host->accounts, BAN_ACCOUNT, order.subject, &(Failure){0}));
    enter(run, "eve");
    scenario_stop(run);
}
