/* Commands and events arrive exactly once and in order, whatever the link does. */
#include "tests/helpers/raw.h"

static void send_notes(Guest *guest, int first, int end, Micros interval) {
    for (int number = first; number < end; number++) {
        guest_send(guest, "note", formatted("%d", number));
        scenario_rest(guest->run, interval);
    }
}

Test(commands, arrive_once_and_in_order_on_a_bad_link) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .seed = 1,
        .link = {
            .rtt_ms = 80, .loss_percent = 30, .duplicate_percent = 20, .reorder_percent = 20}});
    Guest *bob = scenario_join(run, "bob");
    send_notes(bob, 0, 1000, MILLIS(30));
    scenario_rest(run, SECONDS(10));
    guest_assert_notes(bob, 1000);
    assert_int(freshet_client_stats(bob->client)->unconfirmed_commands, 0);
    assert_int(guest_count(bob, FRESHET_EVENT_RECONNECTING), 0);
    scenario_stop(run);
}

static void assert_survives(void (*outage)(Guest *guest, Micros duration), Micros duration,
                            size_t resumes) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 2, .link = {.rtt_ms = 80, .loss_percent = 5}});
    Guest *bob = scenario_join(run, "bob");
    FreshetEntity avatar = guest_avatar(bob);
    send_notes(bob, 0, 20, MILLIS(15));
    outage(bob, duration);
    send_notes(bob, 20, 220, (duration + SECONDS(8)) / 200);
    scenario_heal(run);
    scenario_rest(run, SECONDS(10));

    guest_assert_notes(bob, 220);
    assert_int(guest_avatar(bob).id, avatar.id);
    assert_int(guest_count(bob, FRESHET_EVENT_WELCOME), 1 + resumes);
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    assert_int(run->host->sessions.connections.count, 1);
    assert_views_match(run);
    scenario_stop(run);
}

Test(commands, survive_a_blackout) {
    assert_survives(guest_black_out, SECONDS(3), 0);
    assert_survives(guest_black_out, SECONDS(11), 1);
    assert_survives(guest_black_out, SECONDS(40), 1);
}

static void change_port(Guest *guest, Micros duration) {
    (void)duration;
    guest->station->port++;
}

Test(commands, survive_a_change_of_port) {
    assert_survives(change_port, SECONDS(10), 1);
}

/* The server runs commands that the client will send again, since it hears nothing of them. */
static void lose_only_answers(Guest *guest, Micros duration) {
    guest_set_link(guest, &(LinkOptions){.rtt_ms = 80,
                                         .changes = {{.after = 1, .to.loss_percent = 100},
                                                     {duration, .to.loss_percent = LINK_ZERO}},
                                         .up.loss_percent = LINK_ZERO});
}

Test(commands, are_not_run_twice_when_only_their_answers_were_lost) {
    assert_survives(lose_only_answers, SECONDS(14), 1);
}

Test(commands, start_over_with_a_reset_after_the_grace_time) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.sessions.grace = SECONDS(2)});
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer before = guest_player(bob);
    guest_black_out(bob, SECONDS(16));
    send_notes(bob, 50, 55, MILLIS(10));
    scenario_rest(run, SECONDS(11));
    cr_assert(freshet_player_exists(before) && !freshet_player_connected(before));

    guest_await(bob, FRESHET_EVENT_RESET);
    cr_assert_not(freshet_player_exists(before));
    AWAIT(run, guest_is_playing(bob), SECONDS(1));
    send_notes(bob, 0, 3, MILLIS(100));
    guest_assert_notes(bob, 3);
    scenario_stop(run);
}

Test(commands, a_resume_token_takes_over_a_live_connection) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer player = guest_player(bob);
    const char *token = bob->client->session->login.resume_token;
    Raw *raw = raw_connect(run);
    raw_send(raw, MESSAGE_LOGIN, formatted("[{\"name\":\"bob\",\"resume\":\"%s0\"}]", token));
    assert_text(raw_replies(raw), "refused[\"name\",\"That name is taken. Try another name\"]\n");

    raw_send(raw, MESSAGE_LOGIN, formatted("[{\"resume\":\"%s\",\"events\":0}]", token));
    assert_contains(raw_replies(raw), "\"resumed\":true");
    assert_text(guest_await(bob, FRESHET_EVENT_CLOSED).name, CODE_REPLACED);
    cr_assert(freshet_player_connected(player));
    raw_free(raw);
    scenario_stop(run);
}

static FreshetResult send_note(Guest *guest, int number) {
    return freshet_client_send(guest->client, "note", freshet_int(number));
}

Test(commands, the_library_pushes_back_and_is_never_closed_for_it) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 100});
    Guest *bob = scenario_join(run, "bob");
    int sent = 0;
    while (send_note(bob, sent) == FRESHET_OK) sent++;
    assert_int(sent, COMMANDS_UNCONFIRMED_MAX);
    assert_int(send_note(bob, sent), FRESHET_BUSY);

    for (int step = 0; step < 1000; step++) {
        scenario_rest(run, MILLIS(10));
        while (send_note(bob, sent) == FRESHET_OK) sent++;
    }
    assert_between(sent, 1200, COMMANDS_UNCONFIRMED_MAX + 10 * COMMANDS_PER_SECOND_MAX);
    scenario_rest(run, SECONDS(1));
    guest_assert_notes(bob, sent);
    scenario_stop(run);
}

Test(commands, a_client_that_overruns_the_limit_is_closed_with_the_reason) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    Raw *raw = raw_join(run, "eve");
    for (int i = 0; i < COMMAND_BURST_MAX; i++) raw_send(raw, MESSAGE_COMMAND, "[\"act\"]");
    assert_text(raw_replies(raw), "");
    for (int i = 0; i < 100; i++) raw_send(raw, MESSAGE_COMMAND, "[\"act\"]");
    assert_text(raw_replies(raw),
                "close[\"limit\",\"Too many commands: the limit is 100 a second\"]\n");

    assert_int(freshet_player_count(run->home), 1);
    send_notes(bob, 0, 1, MILLIS(100));
    guest_assert_notes(bob, 1);
    raw_free(raw);
    scenario_stop(run);
}

Test(commands, go_ahead_of_state_on_a_full_link) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .host.sim.spawn = "1000,1000", .link = {.rate_kbit_per_s = 32, .rtt_ms = 100}});
    scenario_spawn_dots(run, 300, 300);
    Guest *bob = scenario_join(run, "bob");
    for (int number = 0; number < 40; number++) {
        scenario_stir_dots(run, 300);
        send_notes(bob, number, number + 1, MILLIS(500));
        if (number >= 10) guest_assert_notes(bob, number + 1);
    }
    scenario_stop(run);
}

Test(commands, leaving_waits_for_the_commands_before_it) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 3, .link = {.rtt_ms = 80, .loss_percent = 20}});
    Guest *bob = scenario_join(run, "bob");
    send_notes(bob, 0, 50, 0);
    freshet_client_leave(bob->client);
    assert_int(send_note(bob, 50), FRESHET_OFFLINE);
    assert_text(guest_await(bob, FRESHET_EVENT_CLOSED).name, CODE_LEFT);
    assert_int(guest_count(bob, FRESHET_EVENT_MESSAGE), 50);
    assert_int(freshet_player_count(run->home), 0);
    scenario_stop(run);
}

Test(commands, leaving_during_a_resume_waits_for_them_too) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 80});
    Guest *bob = scenario_join(run, "bob");
    guest_black_out(bob, SECONDS(12));
    send_notes(bob, 0, 5, 0);
    AWAIT(run, guest_count(bob, FRESHET_EVENT_CONNECTED) == 2, SECONDS(20));
    freshet_client_leave(bob->client);
    assert_text(guest_await(bob, FRESHET_EVENT_CLOSED).name, CODE_LEFT);
    assert_int(guest_count(bob, FRESHET_EVENT_MESSAGE), 5);
    assert_int(freshet_player_count(run->home), 0);
    scenario_stop(run);
}
