/* What gives when there is more to do than time to do it in. */
#include "tests/helpers/scenario.h"

enum {
    GUESTS = 30
};

static Scenario *run;
static Micros turn_cost;

/* The host reads it before each turn. */
static Micros slow_clock(void) {
    if (!run || !run->host) return 0;
    return scenario_now(run) + turn_cost * (Micros)run->host->sessions.lanes->given;
}

static void join_all(size_t count) {
    for (size_t i = 0; i < count; i++)
        scenario_add(run, &(FreshetClientOptions){.name = formatted("guest%zu", i)});
    for (size_t i = 0; i < count; i++)
        AWAIT(run, guest_is_playing(run->guests.items[i]), SECONDS(2));
}

static void stir_for(Micros duration) {
    for (Micros end = scenario_now(run) + duration; scenario_now(run) < end;) {
        scenario_stir_dots(run, 100);
        scenario_rest(run, MILLIS(20));
    }
}

Test(overload, send_rates_fall_alike_while_the_game_and_its_commands_keep_their_speed) {
    run = scenario_start(&(ScenarioOptions){.host.clock = slow_clock, .link.rtt_ms = 20});
    scenario_spawn_dots(run, 2, 100);
    join_all(GUESTS);
    stir_for(SECONDS(1));
    assert_int(run->host->sessions.tally.overloaded_ticks, 0);

    turn_cost = MILLIS(7); /* Two turns in a tick, of the ten that are due. */
    stir_for(SECONDS(1));
    Stamp first_tick = run->host->sim.universe.tick;
    for (size_t i = 0; i < GUESTS; i++) run->guests.items[i]->datagrams = 0;
    stir_for(SECONDS(5));
    assert_between(run->host->sim.universe.tick - first_tick, 299, 301);
    assert_between(run->host->sessions.tally.overloaded_ticks, 300, 361);
    for (size_t i = 0; i < GUESTS; i++) assert_between(run->guests.items[i]->datagrams, 19, 22);

    for (size_t i = 0; i < GUESTS; i++) guest_send(run->guests.items[i], "note", "0");
    stir_for(MILLIS(60));
    for (size_t i = 0; i < GUESTS; i++) guest_assert_notes(run->guests.items[i], 1);

    turn_cost = 0;
    assert_views_match(run);
    scenario_stop(run);
}

Test(overload, those_in_a_crowd_slow_down_before_those_elsewhere) {
    run = scenario_start(&(ScenarioOptions){.host.clock = slow_clock, .link.rtt_ms = 20});
    join_all(10);
    Guest *loner = run->guests.items[0], *in_crowd = run->guests.items[1];
    freshet_teleport(guest_avatar(loner), AT(1900, 1900));
    FreshetEntity pet = freshet_spawn(run->home, "dot", AT(1900, 1900));
    for (int i = 0; i < 600; i++) freshet_spawn(run->home, "dot", AT(100, 100));
    scenario_rest(run, SECONDS(5));

    turn_cost = MILLIS(14); /* One turn in a tick: six a second for each, if they took turns. */
    loner->datagrams = 0;
    for (int i = 0; i < 250; i++) {
        freshet_teleport(pet, AT(1900, 1800 + i % 50));
        freshet_teleport(guest_avatar(in_crowd), AT(100, 100 + i % 50));
        scenario_rest(run, MILLIS(20));
    }
    assert_between(loner->datagrams, 90, 101);
    cr_assert_gt(guest_count(in_crowd, FRESHET_EVENT_UPDATE), 15);
    scenario_stop(run);
}

Test(overload, a_crowd_that_enters_a_full_place_waits_for_those_elsewhere) {
    run = scenario_start(&(ScenarioOptions){.host.clock = slow_clock, .link.rtt_ms = 20});
    join_all(GUESTS);
    Guest *loner = run->guests.items[0];
    FreshetWorld square = freshet_world_create(run->server, NULL);
    for (int i = 0; i < 600; i++) freshet_spawn(square, "dot", AT(100, 100));
    FreshetEntity pet = freshet_spawn(run->home, "dot", AT(100, 100));
    freshet_move_player(guest_player(run->guests.items[1]), square, AT(100, 100));
    scenario_rest(run, SECONDS(1));

    turn_cost = MILLIS(14);
    scenario_rest(run, MILLIS(50));
    for (size_t i = 2; i < GUESTS; i++)
        freshet_move_player(guest_player(run->guests.items[i]), square, AT(100, 100));
    loner->datagrams = 0;
    for (int i = 0; i < 20; i++) {
        freshet_teleport(pet, AT(100, 101 + i));
        scenario_rest(run, MILLIS(20));
    }
    assert_between(loner->datagrams, 6, 9);
    scenario_stop(run);
}

Test(overload, a_crowd_that_connects_at_once_takes_turns_at_the_handshake) {
    run = scenario_start(&(ScenarioOptions){.host.sessions.limits.connections_per_address = 100});
    for (size_t i = 0; i < 60; i++)
        scenario_add(run, &(FreshetClientOptions){.name = formatted("guest%zu", i)});
    AWAIT(run, run->host->sessions.connections.count, SECONDS(1));
    scenario_rest(run, MILLIS(5));
    assert_between(run->host->sessions.connections.count, 1, 40);
    AWAIT(run, run->host->sessions.connections.count == 60, MILLIS(100));
    scenario_stop(run);
}

static uint64_t datagrams_read_in(Micros duration) {
    uint64_t before = transport_totals(run->host->sessions.transport).received_datagrams;
    stir_for(duration);
    return transport_totals(run->host->sessions.transport).received_datagrams - before;
}

Test(overload, a_clean_link_is_asked_for_few_acks_until_it_loses_packets) {
    run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
    scenario_spawn_dots(run, 2, 100);
    Guest *bob = scenario_join(run, "bob");
    stir_for(SECONDS(3));
    assert_between(datagrams_read_in(SECONDS(6)), 15, 19);

    guest_set_link(bob, &(LinkOptions){.rtt_ms = 40, .loss_percent = 5});
    stir_for(SECONDS(3));
    assert_between(datagrams_read_in(SECONDS(6)), 50, 62);
    scenario_stop(run);
}

Test(overload, a_busy_link_keeps_its_acks_so_that_a_collapse_shows_soon) {
    run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
    scenario_spawn_dots(run, 70, 100);
    scenario_join(run, "bob");
    stir_for(SECONDS(8));
    assert_between(datagrams_read_in(SECONDS(6)), 55, 62);
    scenario_stop(run);
}

static Micros virtual_clock(void) {
    return run ? scenario_now(run) : 0;
}

static Micros tick_duration;

static void tick_slowly(FreshetWorld world) {
    (void)world;
    run->network->now += tick_duration;
}

static void play_with_ticks_of(Micros duration) {
    FreshetGame game = sandbox;
    run = scenario_start(&(ScenarioOptions){.game = &game, .host.clock = virtual_clock});
    Guest *bob = scenario_join(run, "bob");
    tick_duration = duration;
    game.on_tick = tick_slowly;
    Stamp first_tick = run->host->sim.universe.tick;
    Micros start = scenario_now(run);
    for (size_t notes = 0; scenario_now(run) < start + 800 * duration; notes++) {
        Micros sent_at = scenario_now(run);
        guest_send(bob, "note", formatted("%zu", notes));
        AWAIT(run, guest_count(bob, FRESHET_EVENT_MESSAGE) > notes, 6 * duration);
        /* One step of the network may hold any number of ticks, which AWAIT would not notice. */
        assert_between(scenario_now(run) - sent_at, 0, 6 * duration);
    }
    assert_between(run->host->sim.universe.tick - first_tick, 750, 810);
    assert_int(guest_count(bob, FRESHET_EVENT_RECONNECTING), 0);
    scenario_stop(run);
    run = NULL;
}

Test(overload, a_game_whose_ticks_are_too_long_runs_slowly_and_is_still_heard) {
    play_with_ticks_of(MILLIS(25));
    play_with_ticks_of(MILLIS(60));
}
