/* input_per_tick, and prediction with the game's own step. */
#include "tests/helpers/raw.h"

#include "bench/link/catalog.h"

#define FRAME (SECONDS(1) / 60)

/* ---- A game whose numbers are on no grid, and whose wind depends on the tick. ---- */

typedef struct Hopper {
    FreshetPoint position, velocity;
    int64_t jumps;
    bool held;
} Hopper;

static uint32_t tick_rate;
static int presses, steps, predicted_presses;

static Hopper hop(FreshetPoint position, FreshetPoint velocity, FreshetValue jumps,
                  FreshetValue held, FreshetValue input, uint32_t tick) {
    bool jump = freshet_member(input, "jump").as.boolean, is_press = jump && !held.as.boolean;
    velocity.x = 0.93 * velocity.x + 7.1 * freshet_member(input, "x").as.number + sin(tick / 9.0);
    velocity.z = is_press ? 7.3 : velocity.z - 29.7 / tick_rate;
    position.x += velocity.x / tick_rate;
    position.z += velocity.z / tick_rate;
    if (position.z < 0) position.z = velocity.z = 0;
    return (Hopper){position, velocity, jumps.as.integer + is_press, jump};
}

static void tick_hoppers(FreshetWorld world) {
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        FreshetEntity avatar = freshet_avatar(player);
        FreshetValue jumps = freshet_get(avatar, "jumps");
        Hopper next = hop(freshet_position(avatar), freshet_velocity(avatar), jumps,
                          freshet_get(avatar, "held"), freshet_input(player),
                          (uint32_t)freshet_tick(world.server));
        presses += next.jumps != jumps.as.integer;
        steps++;
        freshet_place(avatar, next.position, next.velocity);
        freshet_set(avatar, "jumps", freshet_int(next.jumps));
        freshet_set(avatar, "held", freshet_bool(next.held));
    }
}

static void predict(FreshetBody *body, const FreshetValue *input, void *data) {
    (void)data;
    FreshetValue jumps = freshet_member(body->fields, "jumps");
    Hopper next = hop(body->position, body->velocity, jumps, freshet_member(body->fields, "held"),
                      *input, body->tick);
    predicted_presses += !body->replay && next.jumps != jumps.as.integer;
    body->position = next.position;
    body->velocity = next.velocity;
    cr_assert(freshet_body_set(body, "jumps", freshet_int(next.jumps)) &&
              freshet_body_set(body, "held", freshet_bool(next.held)) &&
              !freshet_body_set(body, "jumps", freshet_int(-1)) &&
              !freshet_body_set(body, "score", freshet_int(1)));
}

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "hopper", AT(1000, 1000));
}

static FreshetGame hoppers = {
    .id = "hoppers",
    .input_per_tick = true,
    .axes = 3,
    .resolution = 64,
    .world_size = 2000,
    .kinds =
        FRESHET_KINDS({.name = "hopper",
                       .fields = FRESHET_FIELDS(
                           {.name = "score", .type = FRESHET_INT},
                           {.name = "jumps", .type = FRESHET_INT, .max = 9999, .predicted = true},
                           {.name = "held", .type = FRESHET_BOOL, .predicted = true})}),
    .input = {.members = FRESHET_FIELDS({.name = "x", .type = FRESHET_NUMBER, .min = -1, .max = 1},
                                        {.name = "jump", .type = FRESHET_BOOL})},
    .on_join = join,
    .on_tick = tick_hoppers};

/* ---- Playing it ---- */

static Scenario *start_at(uint32_t rate, LinkOptions link) {
    hoppers.tick_rate = tick_rate = rate;
    presses = steps = predicted_presses = 0;
    return scenario_start(&(ScenarioOptions){.seed = 3, .game = &hoppers, .link = link});
}

static Guest *join_bob(Scenario *run) {
    Guest *bob =
        scenario_join_with(run, &(FreshetClientOptions){.name = "bob", .predict = predict});
    bob->frame = FRAME;
    return bob;
}

/* The stick moves in every frame, and jump is down for one frame in `period`. Returns how often. */
static int play(Guest *guest, Micros duration, int period) {
    int pressed = 0;
    for (int frame = 1; frame * FRAME <= duration; frame++) {
        double x = sin(5 * to_seconds(scenario_now(guest->run)));
        bool jump = period && frame % period == 0;
        FreshetValue input = FRESHET_STRUCT_OF(freshet_number(x), freshet_bool(jump));
        pressed += freshet_client_hold(guest->client, input) == FRESHET_OK && jump;
        freshet_client_view(guest->client);
        scenario_rest(guest->run, FRAME);
    }
    return pressed;
}

typedef struct Outcome {
    double wrong_percent, up_kbit_per_s, lead_ms, interpolation_ms;
} Outcome;

static Outcome measure(Guest *guest, Micros duration) {
    int pressed = play(guest, SECONDS(5), 23);
    FreshetStats before = *freshet_client_stats(guest->client);
    pressed += play(guest, duration, 23);
    FreshetStats after = *freshet_client_stats(guest->client);
    play(guest, SECONDS(4), 0);
    assert_int(presses, pressed);
    double ticks = (double)(after.predicted_ticks - before.predicted_ticks);
    assert_between(ticks / tick_rate / to_seconds(duration), 0.9, 1.1);
    return (Outcome){100 * (double)(after.mispredicted_ticks - before.mispredicted_ticks) / ticks,
                     (double)(after.sent_bytes - before.sent_bytes) * 8 / to_millis(duration),
                     after.lead_ms, after.interpolation_ms};
}

static Outcome play_on(const char *link, uint32_t rate, Micros duration) {
    Scenario *run = start_at(rate, link_catalog_find(link)->options);
    Outcome outcome = measure(join_bob(run), duration);
    scenario_stop(run);
    return outcome;
}

Test(stepped_input, on_a_lan_every_tick_is_predicted_to_the_bit_at_any_rate) {
    const uint32_t rates[] = {20, 60, 144};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        Outcome outcome = play_on("lan", rates[i], SECONDS(5));
        assert_between(outcome.wrong_percent, 0, 0);
        assert_between(outcome.up_kbit_per_s, 5, 20);
        assert_between(outcome.interpolation_ms, 45, 70);
        assert_int(predicted_presses, presses);
    }
}

Test(stepped_input, under_loss_few_ticks_are_mispredicted) {
    Outcome mobile = play_on("mobile", 60, SECONDS(30)), lossy = play_on("lossy", 60, SECONDS(30));
    assert_between(mobile.wrong_percent, 0, 1);
    assert_between(lossy.wrong_percent, 0, 5);
    assert_between(fmax(mobile.up_kbit_per_s, lossy.up_kbit_per_s), 5, 20);
    assert_between(mobile.interpolation_ms, 90, 250);
}

Test(stepped_input, each_press_counts_once_on_the_worst_links) {
    assert_between(play_on("trickle", 60, SECONDS(15)).up_kbit_per_s, 5, 16);
    play_on("awful", 60, SECONDS(15));
    play_on("bursty", 60, SECONDS(15));
}

Test(stepped_input, the_clock_follows_an_uplink_that_the_round_trip_hides) {
    Scenario *run = start_at(60, (LinkOptions){.rtt_ms = 40});
    Guest *bob = join_bob(run);
    play(bob, SECONDS(2), 0);
    double usual_ms = freshet_client_stats(bob->client)->lead_ms;
    uint64_t wrong = 0;
    for (int stall = 0; stall < 12; stall++) {
        if (stall == 7) wrong = freshet_client_stats(bob->client)->mispredicted_ticks;
        guest_cut(bob, LINK_UP);
        play(bob, MILLIS(stall < 6 ? 400 : 300), 0);
        scenario_heal(run);
        play(bob, SECONDS(1), 0);
    }
    assert_between(wrong, 10, 300);
    assert_int(freshet_client_stats(bob->client)->mispredicted_ticks, wrong);
    play(bob, SECONDS(30), 0);
    assert_between(freshet_client_stats(bob->client)->lead_ms, usual_ms - 30, usual_ms + 30);
    scenario_stop(run);
}

Test(stepped_input, a_press_shows_at_once_and_a_shove_fades) {
    Scenario *run = start_at(60, (LinkOptions){.rtt_ms = 200});
    Guest *bob = join_bob(run);
    FreshetEntity avatar = guest_avatar(bob);
    scenario_rest(run, SECONDS(1));
    freshet_client_hold_json(bob->client, "{\"jump\":true}");
    scenario_rest(run, 2 * FRAME);
    const FreshetEntityState *state = guest_entity(bob, avatar);
    assert_json(state->shown, "{\"score\":0,\"jumps\":1,\"held\":true}");
    assert_json(state->fields, "{\"score\":0,\"jumps\":0,\"held\":false}");
    cr_assert(state->pose.position.z > 0);

    FreshetPoint at = freshet_position(avatar);
    freshet_place(avatar, AT(at.x, at.y + 10), freshet_velocity(avatar));
    for (int frame = 0; frame < 90; frame++) {
        double y = guest_draws(bob, avatar).y;
        scenario_rest(run, FRAME);
        assert_between(guest_draws(bob, avatar).y - y, 0, 3);
    }
    assert_between(guest_draws(bob, avatar).y, 1009.99, 1010);
    assert_between(freshet_client_stats(bob->client)->mispredicted_ticks, 10, 30);
    scenario_stop(run);
}

Test(stepped_input, presses_outlast_a_cut_and_a_change_of_world) {
    Scenario *run = start_at(60, (LinkOptions){.rtt_ms = 80});
    Guest *bob = join_bob(run);
    int pressed = play(bob, SECONDS(1), 7);
    guest_black_out(bob, MILLIS(800));
    pressed += play(bob, SECONDS(2), 7);
    freshet_move_player(guest_player(bob), freshet_world_create(run->server, NULL), AT(500, 500));
    pressed += play(bob, SECONDS(1), 7);

    /* The server has applied what the client sends again after the resume. */
    guest_cut(bob, LINK_DOWN);
    pressed += play(bob, MILLIS(500), 7);
    play(bob, MILLIS(300), 0);
    connection_close(player_with_id(run->server, guest_player(bob).id)->session->connection,
                     CODE_LOST, "Cut");
    scenario_heal(run);
    AWAIT(run, guest_count(bob, FRESHET_EVENT_WELCOME) == 2, SECONDS(3));
    play(bob, SECONDS(2), 0);
    assert_int(presses, pressed);

    presses = 0;
    assert_between(measure(bob, SECONDS(2)).wrong_percent, 0, 0);
    scenario_stop(run);
}

Test(stepped_input, prediction_is_exact_again_on_a_server_with_other_ticks) {
    Scenario *run = start_at(60, (LinkOptions){.rtt_ms = 80});
    Guest *bob = join_bob(run);
    play(bob, SECONDS(3), 0);
    scenario_restart_server(run);
    play(bob, SECONDS(4), 0);
    assert_int(guest_count(bob, FRESHET_EVENT_WELCOME), 2);
    assert_between(measure(bob, SECONDS(2)).wrong_percent, 0, 0);
    scenario_stop(run);
}

Test(stepped_input, sending_faster_gains_no_step) {
    Scenario *run = start_at(60, (LinkOptions){0});
    Raw *raw = raw_join(run, "eve");
    uint64_t first_tick = freshet_tick(run->server);
    steps = 0;
    for (int number = 1; number <= 40; number++)
        raw_send_packet(raw, MESSAGE_INPUT,
                        formatted("[%d,0,{\"jump\":%s}]", number, number % 2 ? "true" : "false"));
    AWAIT(run, presses == 20, SECONDS(1));
    assert_between(steps, 39, 42);
    assert_int(steps, freshet_tick(run->server) - first_tick);
    raw_free(raw);
    scenario_stop(run);
}

Test(stepped_input, a_stamp_delays_a_change_by_two_seconds_at_most) {
    Scenario *run = start_at(60, (LinkOptions){0});
    Raw *raw = raw_join(run, "eve");
    int due = (int)freshet_tick(run->server) + 100;
    raw_send_packet(raw, MESSAGE_INPUT, formatted("[1,0,[0,true],%d]", due));
    AWAIT(run, presses == 1, SECONDS(2));
    assert_int(freshet_tick(run->server), due + 1);
    raw_send_packet(raw, MESSAGE_INPUT, "[2,0,[0,false],4000000000]");
    raw_send_packet(raw, MESSAGE_INPUT, "[3,0,[0,true],9000]");
    AWAIT(run, presses == 2, MILLIS(100));
    raw_free(raw);
    scenario_stop(run);
}
