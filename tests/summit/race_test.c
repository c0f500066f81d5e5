#include "bench/bots/climbing.h"
#include "bench/link/catalog.h"
#include "server/games/summit/state.h"
#include "server/games/summit/summit.h"
#include "tests/helpers/scenario.h"

#include <inttypes.h>

static Scenario *start(const char *link) {
    return scenario_start(&(ScenarioOptions){
        .seed = 1, .game = &summit_game, .link = link_catalog_find(link)->options});
}

static void stop(Scenario *run) {
    assert_text(scenario_take_misuse(run), "");
    scenario_stop(run);
}

static Race *race_of(FreshetPlayer player) {
    return freshet_world_data(freshet_player_world(player));
}

static Guest *add(Scenario *run, const char *name, const char *code) {
    return scenario_add(run, &(FreshetClientOptions){
                                 .name = name, .join_json = formatted("{\"match\":\"%s\"}", code)});
}

static const char *match_joined(Scenario *run, const char *name, const char *code) {
    Guest *guest = add(run, name, code);
    guest_await(guest, FRESHET_EVENT_WELCOME);
    return freshet_seat(guest_player(guest)).code;
}

Test(race, a_code_names_a_match_which_ends_with_its_last_player) {
    summit_match_size = 2;
    Scenario *run = start("lan");
    assert_text(match_joined(run, "ann", " Peak "), "peak");
    assert_text(match_joined(run, "bob", "PEAK"), "peak");
    assert_contains(guest_await(add(run, "cy", "peak"), FRESHET_EVENT_REFUSED).text, "full");
    assert_contains(guest_await(add(run, "di", "a/b"), FRESHET_EVENT_REFUSED).text, "match code");
    assert_text(match_joined(run, "ed", ""), "open-1");
    assert_text(match_joined(run, "flo", ""), "open-1");
    assert_text(match_joined(run, "gus", ""), "open-2");
    assert_int(freshet_world_count(run->server), 4);
    freshet_client_leave(run->guests.items[run->guests.count - 1]->client);
    AWAIT(run, freshet_world_count(run->server) == 3, SECONDS(2));
    stop(run);
}

static void play(Station *station, Micros now) {
    ClimbingBot *player = station->data;
    climbing_bot_update(player, now);
    station->wake_at = player->frame_at;
}

Test(race, through_mobile_a_lone_climber_loses_no_jump_and_wins) {
    Scenario *run = start("mobile");
    Bot bot;
    ClimbingBot player = {.bot = &bot};
    FreshetClientOptions options = climbing_bot_options(&player);
    Station *station = scenario_add_station(run, &options);
    bot = bot_create(station->client, &(BotOptions){0});
    station->run = play;
    station->data = &player;
    AWAIT(run, player.has_climber, SECONDS(10));

    FreshetPlayer ann = freshet_player_named(run->server, "bot-1");
    FreshetEntity avatar = freshet_avatar(ann);
    uint32_t presses = 0;
    for (int ms = 0, was_held = 0; !freshet_get(avatar, "wins").as.integer; ms += 10) {
        cr_assert(ms < 180000, "it got to platform %d", player.climber.checkpoint);
        scenario_rest(run, MILLIS(10));
        bool is_held = climber_read(avatar).jump_held;
        presses += is_held && !was_held;
        was_held = is_held;
    }
    assert_int(presses, player.presses);
    const FreshetStats *stats = freshet_client_stats(station->client);
    assert_between(stats->predicted_ticks, 30 * TICK_RATE, INFINITY);
    assert_between(100 * stats->mispredicted_ticks, 0, stats->predicted_ticks);
    assert_text(freshet_get(race_of(ann)->board, "winner").as.string, "bot-1");

    host_drain(run->host);
    cr_assert(!host_may_stop(run->host));
    int height = player.course.platforms[SUMMIT].home.z;
    AWAIT(run, player.climber.stun > STUN_TICKS, SECONDS(8));
    assert_int(player.climber.position.z, 0);
    cr_assert(player.course.platforms[SUMMIT].home.z != height);
    assert_text(freshet_get(race_of(ann)->board, "winner").as.string, "");
    cr_assert(host_may_stop(run->host));
    stop(run);
}

static void throw_at(Guest *thrower, FreshetPoint feet, FreshetEntity rival) {
    guest_send(
        thrower, "throw",
        formatted("[%f,%f,%f,%" PRIu64 "]", feet.x, feet.y, feet.z + CHEST_HEIGHT, rival.id));
}

/* Returns whether the ball knocked the target off its feet. */
static bool throw_and_wait(Guest *thrower, Guest *target, int dash_after_ticks) {
    FreshetEntity victim = guest_avatar(target);
    throw_at(thrower, guest_draws(thrower, victim), victim);
    AWAIT(thrower->run, freshet_owned_count(guest_player(thrower)) == 2, SECONDS(2));
    for (int tick = 0; freshet_owned_count(guest_player(thrower)) == 2; tick++) {
        if (tick == dash_after_ticks)
            freshet_client_hold_json(target->client, "{\"x\":-1,\"dash\":true}");
        scenario_rest(thrower->run, CLIMBING_FRAME);
    }
    freshet_client_hold_json(target->client, "{}");
    return climber_read(victim).stun;
}

Test(race, a_ball_knocks_a_rival_who_neither_has_a_shield_nor_dashes) {
    Scenario *run = start("lan");
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(1));
    cr_assert(guest_field(ann, guest_avatar(bob), "shielded").as.boolean);
    cr_assert_not(throw_and_wait(ann, bob, -1));
    scenario_rest(run, SECONDS(5));
    cr_assert_not(throw_and_wait(ann, bob, FLIGHT_TICKS / 2));
    scenario_rest(run, SECONDS(3));
    cr_assert(throw_and_wait(ann, bob, -1));
    cr_assert(climber_read(guest_avatar(bob)).velocity.z > 0);
    stop(run);
}

Test(race, a_throw_that_is_too_far_or_too_soon_is_rejected) {
    Scenario *run = start("lan");
    Guest *ann = scenario_join(run, "ann");
    FreshetPoint at = freshet_position(guest_avatar(ann));
    throw_at(ann, (FreshetPoint){at.x - 2 * THROW_RANGE, at.y, at.z}, (FreshetEntity){0});
    assert_contains(guest_await(ann, FRESHET_EVENT_ERROR).text, "out of range");
    /* One at the thrower's own chest has no direction. */
    for (int i = 0; i < 2; i++) throw_at(ann, at, (FreshetEntity){0});
    scenario_rest(run, MILLIS(100));
    assert_contains(guest_await(ann, FRESHET_EVENT_ERROR).text, "not ready");
    assert_int(freshet_owned_count(guest_player(ann)), 2);
    AWAIT(run, freshet_owned_count(guest_player(ann)) == 1, SECONDS(2));
    stop(run);
}

Test(race, a_ball_follows_only_a_rival_who_was_seen_where_it_was_aimed) {
    Scenario *run = start("lan");
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    FreshetEntity own = guest_avatar(ann), rival = guest_avatar(bob);
    FreshetEntity board = race_of(guest_player(ann))->board;
    const struct {
        FreshetEntity named;
        double too_high;
        uint64_t followed;
    } throws[] = {{rival, 0.5, rival.id}, {rival, 0.7, 0}, {own, 0, 0}, {board, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(throws); i++) {
        scenario_rest(run, SECONDS(2));
        FreshetPoint at = freshet_position(throws[i].named.id == own.id ? own : rival);
        throw_at(ann, (FreshetPoint){at.x, at.y, at.z + throws[i].too_high}, throws[i].named);
        AWAIT(run, freshet_owned_count(guest_player(ann)) == 2, SECONDS(1));
        FreshetEntity ball = freshet_owned_at(guest_player(ann), 1);
        assert_int(freshet_get(ball, "target").as.entity, throws[i].followed);
    }
    stop(run);
}
