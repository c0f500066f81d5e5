/* What becomes of freshet_client_hold. */
#include "tests/helpers/scenario.h"

#include "native-client/client.h"

enum {
    PRESSES = 30,
    AIMS_MAX = 1024
};

static int presses, presses_by_the_tick;
static bool was_down, was_down_by_the_tick;
static bool aims_received[AIMS_MAX], aims_predicted[AIMS_MAX];

static int is_new_press(FreshetValue input, bool *down) {
    bool before = *down;
    *down = freshet_member(input, "jump").as.boolean;
    return *down && !before;
}

static void note_input(FreshetPlayer player, FreshetValue input) {
    (void)player;
    presses += is_new_press(input, &was_down);
    aims_received[freshet_member(input, "aim").as.integer] = true;
}

static void poll_input(FreshetWorld world) {
    FreshetValue input = freshet_input(freshet_player_at(world, 0));
    presses_by_the_tick += is_new_press(input, &was_down_by_the_tick);
}

static void note_prediction(FreshetBody *body, const FreshetValue *input, void *data) {
    (void)body;
    (void)data;
    aims_predicted[freshet_member(*input, "aim").as.integer] = true;
}

/* The button is down for `down_frames` of each `period`, and the aim changes in every frame. */
static void play(LinkOptions link, Micros frame_duration, int period, int down_frames) {
    FreshetGame game = sandbox;
    game.input = (FreshetField){.members = FRESHET_FIELDS({.name = "jump", .type = FRESHET_BOOL},
                                                          {.name = "aim", .type = FRESHET_INT})};
    game.on_input = note_input;
    game.on_tick = poll_input;
    presses = presses_by_the_tick = 0;
    Scenario *run = scenario_start(&(ScenarioOptions){.seed = 1, .game = &game, .link = link});
    Guest *bob =
        scenario_join_with(run, &(FreshetClientOptions){.name = "bob", .predict = note_prediction});
    for (int frame = 0; frame < PRESSES * period; frame++) {
        freshet_client_hold(
            bob->client,
            FRESHET_STRUCT_OF(freshet_bool(frame % period < down_frames), freshet_int(frame + 1)));
        scenario_rest(run, frame_duration);
        guest_draws(bob, guest_avatar(bob));
    }
    scenario_rest(run, SECONDS(1));
    scenario_stop(run);
}

Test(input, a_press_of_one_frame_arrives_and_only_what_is_sent_is_predicted) {
    for (int frame_ms = 4; frame_ms < 20; frame_ms += 6) {
        play((LinkOptions){.rtt_ms = 80}, MILLIS(frame_ms), 80 / frame_ms, 1);
        assert_int(presses, PRESSES);
        assert_int(presses_by_the_tick, PRESSES);
        for (int aim = 1; aim < AIMS_MAX; aim++)
            cr_assert(aims_received[aim] || !aims_predicted[aim], "aim %d", aim);
    }
}

Test(input, so_does_a_release_of_one_frame) {
    play((LinkOptions){.rtt_ms = 80}, MILLIS(7), 7, 6);
    assert_int(presses, PRESSES);
    play((LinkOptions){.rtt_ms = 80}, MILLIS(7), 2, 1);
    assert_int(presses, PRESSES);
    assert_int(presses_by_the_tick, PRESSES);
}

Test(input, a_press_outlasts_the_loss_of_its_packet) {
    play((LinkOptions){.rtt_ms = 80, .loss_percent = 20, .reorder_percent = 20}, MILLIS(16), 10, 1);
    assert_int(presses, PRESSES);
    assert_int(presses_by_the_tick, PRESSES);
}

Test(input, numbers_are_clamped_to_their_ranges) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    assert_int(freshet_client_hold_json(bob->client, "{\"y\":-7,\"x\":1.02}"), FRESHET_OK);
    scenario_rest(run, MILLIS(100));
    assert_json(freshet_input(guest_player(bob)), "{\"x\":1,\"y\":-1}");
    scenario_stop(run);
}

/* A restarted server is sent no old command, but another zone would be. */
static void demand_named_walk(Guest *guest, const FreshetEvent *event) {
    if (event->type != FRESHET_EVENT_CONNECTED) return;
    Bytes walk = queue_front(&guest->client->session->unconfirmed_commands);
    cr_assert(find_bytes(walk, BYTES("\xa1x\x01\xa1y\x07")));
}

Test(input, it_and_commands_keep_their_names_under_a_reordered_schema) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob =
        scenario_join_with(run, &(FreshetClientOptions){.name = "bob", .persistent = true});
    guest_hold(bob, 1, 0);
    host_stop(run->host);
    guest_await(bob, FRESHET_EVENT_RECONNECTING);
    guest_send(bob, "walk", "[1,7]");

    FreshetGame newer = sandbox;
    newer.input.members = FRESHET_FIELDS(sandbox.input.members[1], sandbox.input.members[0]);
    host_destroy(run->host);
    run->host = run->network->host =
        host_create(&newer, &(HostOptions){.sessions.io = &run->network->server_io},
                    scenario_now(run), &(Failure){0});
    run->server = &run->host->sim;
    bob->on_event = demand_named_walk;
    guest_await(bob, FRESHET_EVENT_RESET);
    scenario_rest(run, SECONDS(1));
    assert_json(freshet_input(guest_player(bob)), "{\"y\":0,\"x\":1}");
    scenario_stop(run);
}
