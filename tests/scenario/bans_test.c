#include "tests/helpers/scenario.h"

static size_t ban(Scenario *run, BanOrder order) {
    size_t kicked;
    Failure failure;
    cr_assert(bans_add(&run->host->accounts, &order, &kicked, &failure), "%s", failure.text);
    return kicked;
}

static void assert_banned(Guest *guest, const char *reason) {
    Heard closed = guest_await(guest, FRESHET_EVENT_CLOSED);
    assert_text(closed.name, CODE_BANNED);
    assert_text(closed.text, reason);
}

static Guest *arrive(Scenario *run, const char *name) {
    return scenario_add(run, &(FreshetClientOptions){.name = name});
}

Test(bans, a_name_is_kicked_and_kept_out_until_its_time_is_up) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    assert_int(ban(run, (BanOrder){BAN_NAME, " bob ", "Be kind", SECONDS(5)}), 1);
    assert_banned(bob, "Be kind");
    assert_banned(arrive(run, "bob"), "Be kind");
    cr_assert(guest_is_playing(ann));
    scenario_rest(run, SECONDS(5));
    scenario_join(run, "bob");
    assert_int(bans_list(&run->host->accounts)->count, 0);
    scenario_stop(run);
}

Test(bans, an_account_is_kept_out_until_the_ban_is_removed) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Failure failure;
    ban(run, (BanOrder){.kind = BAN_ACCOUNT, .subject = "guest:bob", .reason = "First"});
    ban(run, (BanOrder){.kind = BAN_ACCOUNT, .subject = "guest:bob"});
    assert_int(bans_list(&run->host->accounts)->count, 1);
    assert_banned(arrive(run, "bob"), "You are banned");
    cr_assert(bans_remove(&run->host->accounts, BAN_ACCOUNT, "guest:bob", &failure));
    cr_assert_not(bans_remove(&run->host->accounts, BAN_ACCOUNT, "guest:bob", &failure));
    scenario_join(run, "bob");
    scenario_stop(run);
}

Test(bans, an_address_covers_its_subscriber_and_nobody_else) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    ip_parse("2001:db8:0:1::5", &accounts_player_named(&run->host->accounts, "ann")->session->ip);
    ip_parse("2001:db8:0:2::5", &accounts_player_named(&run->host->accounts, "bob")->session->ip);
    assert_int(ban(run, (BanOrder){BAN_ADDRESS, "2001:DB8:0:2::9", "Spam", 0}), 1);
    assert_text(bans_list(&run->host->accounts)->items[0]->subject, "2001:db8:0:2::");
    assert_banned(bob, "Spam");
    cr_assert(guest_is_playing(ann));
    scenario_stop(run);
}

Test(bans, a_player_cannot_resume_from_a_banned_address) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    Player *player = accounts_player_named(&run->host->accounts, "bob");
    IpText address = ip_text(player->session->ip);
    ip_parse("192.0.2.1", &player->session->ip);
    assert_int(ban(run, (BanOrder){BAN_ADDRESS, address.text, "Spam", 0}), 0);
    guest_black_out(bob, SECONDS(12));
    assert_banned(bob, "Spam");
    scenario_stop(run);
}

Test(bans, bad_orders_and_one_too_many_are_refused) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Failure failure;
    const BanOrder bad[] = {{BAN_NAME, "\n", NULL, 0},
                            {BAN_ADDRESS, "example.org", NULL, 0},
                            {BAN_ACCOUNT, "\xff", NULL, 0},
                            {BAN_NAME, "bob", repeated("x", BAN_REASON_BYTES_MAX + 1), 0},
                            {BAN_NAME, "bob", NULL, -1}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(bans_add(&run->host->accounts, &bad[i], NULL, &failure), "order %zu", i);
    for (int i = 0; i < BANS_MAX; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        cr_assert(bans_add(&run->host->accounts, &(BanOrder){.subject = name}, NULL, &failure));
    }
    cr_assert_not(bans_add(&run->host->accounts, &(BanOrder){.subject = "bob"}, NULL, &failure));
    assert_contains(failure.text, "remove some");
    scenario_stop(run);
}
