#include "tests/helpers/raw.h"

static FreshetPoint velocity_of(Scenario *run, const char *name) {
    return freshet_velocity(freshet_avatar(freshet_player_named(run->server, name)));
}

Test(held_input, the_newest_wins_on_a_bad_link) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .seed = 1,
        .link = {
            .rtt_ms = 80, .loss_percent = 25, .duplicate_percent = 20, .reorder_percent = 30}});
    Guest *bob = scenario_join(run, "bob");
    for (int round = 0; round < 20; round++) {
        for (int change = 0; change < 10; change++) {
            guest_hold(bob, change % 2, 1);
            scenario_rest(run, MILLIS(20));
        }
        guest_hold(bob, round % 2 ? -1 : 0, 0);
        scenario_rest(run, MILLIS(700));
        assert_at(velocity_of(run, "bob"), round % 2 ? -100 : 0, 0);
    }
    scenario_stop(run);
}

Test(held_input, an_older_number_is_ignored) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Raw *raw = raw_join(run, "eve");
    raw_send_packet(raw, MESSAGE_INPUT, "[5,0,{\"Y\":1}]");
    raw_send_packet(raw, MESSAGE_INPUT, "[4,0,[1,0]]");
    raw_replies(raw);
    assert_at(velocity_of(run, "eve"), 0, 100);
    assert_json(freshet_input(freshet_player_named(run->server, "eve")), "{\"x\":0,\"y\":1}");
    assert_int(raw->echo.input, 5);
    raw_free(raw);
    scenario_stop(run);
}

Test(held_input, stays_held_for_as_long_as_the_client_is_heard) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 80});
    Guest *bob = scenario_join(run, "bob");
    guest_hold(bob, 1, 0);
    scenario_rest(run, SECONDS(10));
    assert_near(freshet_position(guest_avatar(bob)), AT(1096, 100), 3);
    assert_int(guest_count(bob, FRESHET_EVENT_UPDATE), 1);
    scenario_stop(run);
}

Test(held_input, expires_after_a_second_of_silence_and_returns_with_the_client) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 80});
    Guest *bob = scenario_join(run, "bob");
    guest_hold(bob, 1, 0);
    scenario_rest(run, MILLIS(600));
    guest_cut(bob, LINK_UP);
    scenario_rest(run, MILLIS(700));
    assert_at(velocity_of(run, "bob"), 100, 0);
    scenario_rest(run, MILLIS(400));
    assert_at(velocity_of(run, "bob"), 0, 0);

    scenario_heal(run);
    scenario_rest(run, SECONDS(1));
    assert_at(velocity_of(run, "bob"), 100, 0);
    scenario_stop(run);
}

Test(held_input, returns_although_it_expired_before_its_echo_arrived) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 80});
    Guest *bob = scenario_join(run, "bob");
    guest_hold(bob, 1, 0);
    AWAIT(run, velocity_of(run, "bob").x > 0, SECONDS(1));
    guest_black_out(bob, SECONDS(2));
    scenario_rest(run, SECONDS(2));
    assert_at(velocity_of(run, "bob"), 0, 0);

    scenario_rest(run, SECONDS(2));
    assert_at(velocity_of(run, "bob"), 100, 0);
    scenario_stop(run);
}

Test(held_input, returns_after_a_resume) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 80});
    Guest *bob = scenario_join(run, "bob");
    guest_hold(bob, 0, 1);
    scenario_rest(run, SECONDS(1));
    guest_black_out(bob, SECONDS(12));
    AWAIT(run, guest_count(bob, FRESHET_EVENT_WELCOME) == 2, SECONDS(20));
    assert_at(velocity_of(run, "bob"), 0, 0);
    scenario_rest(run, MILLIS(200));
    assert_at(velocity_of(run, "bob"), 0, 100);
    scenario_stop(run);
}

Test(held_input, a_packet_that_is_unreadable_changes_nothing) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Raw *raw = raw_join(run, "eve");
    raw_send_bytes(raw, BYTES("\x94\x0d\x01\x00\xc4\x01\x03"));
    raw_replies(raw);
    assert_int(raw->echo.input, 0);
    raw_send_packet(raw, MESSAGE_INPUT, "[1,0,[1,0]]");
    raw_replies(raw);
    assert_at(velocity_of(run, "eve"), 100, 0);
    raw_free(raw);
    scenario_stop(run);
}

Test(held_input, plain_input_is_numbered_afresh_after_a_resume) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Raw *first = raw_join(run, "eve"), *second = raw_connect(run);
    raw_send_packet(first, MESSAGE_INPUT, "[57,0,[0,1]]");
    raw_replies(first);
    const Player *eve = player_with_id(run->server, freshet_player_named(run->server, "eve").id);
    raw_send(second, MESSAGE_LOGIN,
             formatted("[{\"resume\":\"%s\",\"events\":0}]", eve->session->resume_token));
    assert_contains(raw_replies(second), "\"resumed\":true");
    raw_send_packet(second, MESSAGE_INPUT, "[1,0,[1,0]]");
    raw_replies(second);
    assert_at(velocity_of(run, "eve"), 100, 0);
    assert_int(second->echo.input, 1);
    raw_free(first);
    raw_free(second);
    scenario_stop(run);
}

Test(held_input, is_never_applied_over_a_later_command) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Raw *raw = raw_join(run, "eve");
    raw_send(raw, MESSAGE_COMMAND, "[\"walk\",[100,900]]");
    raw_replies(raw);
    raw_send_packet(raw, MESSAGE_INPUT, "[1,0,[1,0]]");
    raw_replies(raw);
    assert_at(velocity_of(run, "eve"), 0, 100);
    assert_int(raw->echo.input, 1);
    raw_free(raw);
    scenario_stop(run);
}

Test(held_input, wins_over_an_earlier_command_that_it_overtook) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Raw *raw = raw_join(run, "eve");
    raw_send_packet(raw, MESSAGE_INPUT, "[1,1,[1,0]]");
    raw_replies(raw);
    raw_send(raw, MESSAGE_COMMAND, "[\"walk\",[100,900]]");
    raw_replies(raw);
    assert_at(velocity_of(run, "eve"), 100, 0);
    raw_free(raw);
    scenario_stop(run);
}

Test(held_input, keeps_the_players_order_with_commands_on_a_bad_link) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .seed = 2, .link = {.rtt_ms = 60, .loss_percent = 15, .reorder_percent = 30}});
    Guest *bob = scenario_join(run, "bob");
    for (int round = 0; round < 30; round++) {
        bool walks_last = round % 2;
        freshet_teleport(guest_avatar(bob), AT(1000, 1000));
        if (!walks_last) guest_send(bob, "walk", "[1000,0]");
        guest_hold(bob, walks_last ? -1 : 1, 0);
        if (walks_last) guest_send(bob, "walk", "[1000,0]");
        scenario_rest(run, MILLIS(1500));
        assert_int(guest_entity(bob, guest_avatar(bob))->confirmed.walking, walks_last);
    }
    scenario_stop(run);
}

Test(held_input, one_too_large_for_a_packet_is_refused) {
    FreshetGame game = sandbox;
    game.input = (FreshetField){
        .members = FRESHET_FIELDS({.name = "text", .type = FRESHET_STRING, .max_length = 2000})};
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    Guest *bob = scenario_join(run, "bob");
    assert_int(freshet_client_hold_json(bob->client, formatted("[\"%s\"]", repeated("x", 1500))),
               FRESHET_INVALID);
    assert_contains(freshet_client_error(bob->client), "input: over ");
    assert_int(freshet_client_hold_json(bob->client, formatted("[\"%s\"]", repeated("x", 400))),
               FRESHET_OK);
    scenario_rest(run, MILLIS(100));
    assert_int(freshet_member(freshet_input(guest_player(bob)), "text").length, 400);
    scenario_stop(run);
}
