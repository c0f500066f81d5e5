/* A player is always told why the connection ends. */
#include "tests/helpers/scenario.h"

static void assert_closed(Guest *guest, const char *code, const char *text) {
    Heard closed = guest_await(guest, FRESHET_EVENT_CLOSED);
    assert_text(closed.name, code);
    assert_text(closed.text, text);
    assert_int(guest_count(guest, FRESHET_EVENT_RECONNECTING), 0);
}

Test(closing, a_kick_gives_its_reason_after_the_last_events) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        Scenario *run = scenario_start(
            &(ScenarioOptions){.seed = seed, .link = {.rtt_ms = 80, .loss_percent = 25}});
        Guest *bob = scenario_join(run, "bob");
        freshet_send(guest_player(bob), "said", freshet_string("Last warning"));
        freshet_kick(guest_player(bob), "Be kind");
        assert_closed(bob, CODE_KICKED, "Be kind");
        assert_json(guest_await(bob, FRESHET_EVENT_MESSAGE).value, "\"Last warning\"");
        assert_int(freshet_entity_count(run->home), 0);
        AWAIT(run, !transport_peer_count(run->host->sessions.transport), SECONDS(11));
        scenario_stop(run);
    }
}

Test(closing, a_kick_gives_its_reason_behind_a_backlog_on_a_slow_link) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.link = {.rate_kbit_per_s = 16, .rtt_ms = 100}});
    Guest *bob = scenario_join(run, "bob");
    for (int i = 0; i < 20; i++)
        freshet_send(guest_player(bob), "said", freshet_string(repeated("x", 1000)));
    freshet_kick(guest_player(bob), "Be kind");
    assert_closed(bob, CODE_KICKED, "Be kind");
    scenario_stop(run);
}

Test(closing, one_player_too_many_is_told_that_the_server_is_full) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.players_max = 2});
    Guest *ann = scenario_join(run, "ann");
    scenario_add(run, &(FreshetClientOptions){.watch = true});
    scenario_join(run, "bob");
    assert_closed(scenario_add(run, &(FreshetClientOptions){.name = "cy"}), CODE_FULL,
                  "The server is full");

    guest_black_out(ann, SECONDS(12));
    AWAIT(run, guest_count(ann, FRESHET_EVENT_WELCOME) == 2, SECONDS(20));
    guest_quit(ann);
    scenario_join(run, "cy");
    scenario_stop(run);
}

Test(closing, a_stopping_server_tells_everyone) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 1, .link = {.rtt_ms = 80, .loss_percent = 10}});
    Guest *watcher = scenario_add(run, &(FreshetClientOptions){.watch = true});
    Guest *bob = scenario_join(run, "bob");
    guest_await(watcher, FRESHET_EVENT_WORLD);
    host_stop(run->host);
    Guest *latecomer = scenario_add(run, &(FreshetClientOptions){.name = "cy"});
    assert_closed(bob, CODE_STOPPING, TEXT_STOPPING);
    assert_closed(watcher, CODE_STOPPING, TEXT_STOPPING);
    assert_closed(latecomer, CODE_STOPPING, TEXT_STOPPING);
    scenario_stop(run);
}

Test(closing, a_player_too_slow_for_the_games_events_is_not_closed) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 50});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    guest_set_link(bob, &(LinkOptions){.rate_kbit_per_s = 16, .rtt_ms = 50});
    FreshetValue text = freshet_string(repeated("x", 15000));
    for (int i = 0; i < 80; i++) {
        freshet_send_to_world(run->home, "said", text);
        scenario_rest(run, MILLIS(100));
    }
    AWAIT(run, guest_count(ann, FRESHET_EVENT_MESSAGE) == 80, SECONDS(5));
    scenario_heal(run);
    AWAIT(run, guest_count(bob, FRESHET_EVENT_MESSAGE) == 80, SECONDS(30));
    assert_int(guest_count(bob, FRESHET_EVENT_WELCOME), 1);
    scenario_stop(run);
}

Test(closing, a_destroyed_client_leaves_at_once_and_a_silent_one_after_the_grace_time) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.sessions.grace = SECONDS(5)});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    guest_black_out(bob, SECONDS(60));
    guest_quit(ann);
    guest_quit(bob);
    scenario_rest(run, MILLIS(50));
    assert_int(freshet_player_count(run->home), 1);
    scenario_rest(run, SECONDS(14));
    assert_int(freshet_player_count(run->home), 1);
    scenario_rest(run, SECONDS(2));
    assert_int(freshet_player_count(run->home), 0);
    assert_int(freshet_entity_count(run->home), 0);
    scenario_stop(run);
}

Test(closing, a_transient_player_is_not_waited_for) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob"});
    bob->client->session->login.transient = true;
    guest_await(bob, FRESHET_EVENT_WELCOME);
    guest_black_out(bob, SECONDS(60));
    AWAIT(run, !freshet_player_count(run->home), SECONDS(11));
    scenario_stop(run);
}
