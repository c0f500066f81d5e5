/* The ways in which a replica can go stale or grow ghosts. */
#include "tests/helpers/scenario.h"

#include "protocol/transport/enet/host.h"

Test(sync, the_last_change_arrives_although_its_packet_was_lost) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 60});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(120, 100));
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(1));

    guest_cut(bob, LINK_DOWN);
    freshet_set(thing, "count", freshet_int(7));
    freshet_teleport(thing, AT(200, 300));
    scenario_rest(run, SECONDS(2));
    assert_json(guest_field(bob, thing, "count"), "0");

    scenario_heal(run);
    scenario_rest(run, MILLIS(1500));
    assert_json(guest_field(bob, thing, "count"), "7");
    assert_at(guest_draws(bob, thing), 200, 300);
    assert_int(guest_count_for(bob, FRESHET_EVENT_UPDATE, thing), 1);
    scenario_stop(run);
}

static void pause_client(Guest *guest) {
    guest->station->asleep_until = scenario_now(guest->run) + MILLIS(900);
}

static void lose_packets(Guest *guest) {
    guest_cut(guest, LINK_DOWN);
}

static void lose_acks(Guest *guest) {
    guest_cut(guest, LINK_UP);
}

static void assert_one_copy_after_reentry(void (*trouble)(Guest *guest)) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 60});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(120, 100));
    freshet_set(thing, "items", parsed("[[\"a\"],[\"b\"]]"));
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(1));

    trouble(bob);
    for (int round = 1; round <= 3; round++) {
        freshet_teleport(thing, AT(1500, 1500));
        scenario_rest(run, MILLIS(150));
        freshet_set(thing, "items", parsed(formatted("[[\"%d\"]]", round)));
        freshet_teleport(thing, AT(130, 100));
        scenario_rest(run, MILLIS(150));
    }
    scenario_heal(run);
    scenario_rest(run, SECONDS(2));
    assert_int(freshet_client_entity_count(bob->client), 2);
    assert_json(guest_field(bob, thing, "items"), "[{\"tag\":\"3\",\"parts\":[]}]");
    assert_views_match(run);
    scenario_stop(run);
}

Test(sync, leaving_and_reentering_unseen_gives_one_live_copy) {
    assert_one_copy_after_reentry(pause_client);
    assert_one_copy_after_reentry(lose_packets);
    assert_one_copy_after_reentry(lose_acks);
}

Test(sync, an_entity_removed_at_any_moment_of_a_join_leaves_no_ghost) {
    for (uint64_t moment = 0; moment < 40; moment++) {
        Scenario *run = scenario_start(
            &(ScenarioOptions){.seed = moment, .link = {.rtt_ms = 60, .loss_percent = 15}});
        FreshetEntity thing = freshet_spawn(run->home, "thing", AT(120, 100));
        Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob", .watch = moment % 2});
        scenario_rest(run, MILLIS(120 + moment * 15));
        freshet_remove(thing);
        AWAIT(run, guest_is_playing(bob), SECONDS(10));
        scenario_rest(run, SECONDS(3));
        assert_int(freshet_client_entity_count(bob->client), 1);
        assert_views_match(run);
        scenario_stop(run);
    }
}

Test(sync, an_entity_that_replaces_another_in_one_tick_lives) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .seed = 4, .link = {.rtt_ms = 60, .loss_percent = 20, .reorder_percent = 20}});
    FreshetEntity entity = freshet_spawn(run->home, "thing", AT(120, 100));
    Guest *bob = scenario_join(run, "bob");
    for (int round = 0; round < 60; round++) {
        FreshetEntity old = entity;
        freshet_remove(old);
        entity = freshet_spawn(run->home, round % 3 ? "thing" : "dot", AT(120, 100));
        assert_int(entity.id & HANDLES_MAX, old.id & HANDLES_MAX);
        scenario_rest(run, MILLIS(10 * round));
        if (round % 6 < 5) continue;
        scenario_rest(run, SECONDS(2));
        cr_assert(guest_sees(bob, entity));
        assert_int(freshet_client_entity_count(bob->client), 2);
    }
    scenario_stop(run);
}

static void demand_equal_halves(Guest *guest, const FreshetEvent *event) {
    if (event->type != FRESHET_EVENT_UPDATE) return;
    FreshetEntity thing = {guest->run->server, event->entity};
    int64_t count = guest_field(guest, thing, "count").as.integer;
    assert_int(guest_field(guest, thing, "target").as.entity, count);
    assert_at(guest_entity(guest, thing)->confirmed.position, (double)count, 100);
}

Test(sync, the_changes_of_one_tick_apply_together) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .seed = 5, .link = {.rtt_ms = 60, .loss_percent = 30, .reorder_percent = 30}});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(0, 100));
    Guest *bob = scenario_join(run, "bob");
    bob->on_event = demand_equal_halves;
    for (int count = 1; count <= 300; count++) {
        freshet_set(thing, "count", freshet_int(count));
        freshet_set(thing, "target", freshet_reference(count));
        freshet_teleport(thing, AT(count, 100));
        scenario_rest(run, MILLIS(40));
        freshet_set(thing, "flag", freshet_bool(count % 2));
        scenario_rest(run, MILLIS(40));
    }
    assert_between(guest_count(bob, FRESHET_EVENT_UPDATE), 100, 600);
    scenario_stop(run);
}

Test(sync, counters_wrap_unnoticed) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .host = {.sim.first_tick = UINT32_MAX - 20000, .sessions.sends_per_second = 60},
        .link = {.rtt_ms = 30, .loss_percent = 1}});
    FreshetEntity idler = freshet_spawn(run->home, "dot", AT(120, 100));
    FreshetEntity drifter = freshet_spawn(run->home, "dot", AT(0, 50));
    FreshetEntity counter = freshet_spawn(run->home, "thing", AT(100, 120));
    freshet_move(drifter, AT(0.25, 0));
    Guest *bob = scenario_join(run, "bob");

    int count = 0;
    while (bob->datagrams < 72000) {
        freshet_set(counter, "count", freshet_int(++count));
        scenario_rest(run, MILLIS(16));
        assert_between(count - guest_field(bob, counter, "count").as.integer, 0, 12);
    }
    assert_between(freshet_tick(run->server) - UINT32_MAX, 40000, 60000);
    assert_int(guest_count_for(bob, FRESHET_EVENT_UPDATE, idler), 0);
    assert_near(guest_draws(bob, drifter), freshet_position(drifter), 0.25);

    freshet_walk_to(idler, AT(320, 100), 0);
    scenario_rest(run, SECONDS(1));
    assert_near(guest_draws(bob, idler), AT(208, 100), 5);
    assert_int(guest_count(bob, FRESHET_EVENT_WELCOME), 1);
    assert_views_match(run);
    scenario_stop(run);
}

Test(sync, epochs_wrap_unnoticed) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 20});
    FreshetWorld worlds[] = {run->home, freshet_world_create(run->server, NULL)};
    FreshetEntity dots[] = {freshet_spawn(worlds[0], "dot", AT(0, 0)),
                            freshet_spawn(worlds[1], "dot", AT(0, 0))};
    Guest *bob = scenario_join(run, "bob");
    for (int trip = 1; trip <= 2 * EPOCHS + 5; trip++) {
        freshet_move_player(guest_player(bob), worlds[trip % 2], AT(50, 50));
        AWAIT(run, guest_sees(bob, dots[trip % 2]), SECONDS(1));
        assert_int(freshet_client_entity_count(bob->client), 2);
    }
    scenario_stop(run);
}

static void (*observe)(Station *station, LinkDirection direction, Bytes datagram);

static void refuse_fragments(Station *station, LinkDirection direction, Bytes datagram) {
    observe(station, direction, datagram);
    size_t at = datagram.data[0] << 8 & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    while (at < datagram.size) {
        uint8_t command = datagram.data[at] & ENET_PROTOCOL_COMMAND_MASK;
        cr_assert(command != ENET_PROTOCOL_COMMAND_SEND_FRAGMENT &&
                  command != ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT);
        at += enet_protocol_command_size(command);
        if (command == ENET_PROTOCOL_COMMAND_SEND_RELIABLE ||
            command == ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED)
            at += (size_t)datagram.data[at - 2] << 8 | datagram.data[at - 1];
    }
}

static Tick oldest_confirmed_tick(Guest *guest) {
    Tick oldest = UINT32_MAX;
    for (size_t i = 0; i < freshet_client_entity_count(guest->client); i++) {
        const FreshetEntityState *state = freshet_client_entity_at(guest->client, i);
        if (!state->owned) oldest = MIN(oldest, state->confirmed_tick);
    }
    return oldest;
}

Test(sync, among_2000_entities_the_own_goes_first_and_none_starves) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .host.sim.spawn = "1000,1000", .link = {.rate_kbit_per_s = 256, .rtt_ms = 60}});
    scenario_spawn_dots(run, 2000, 300);
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob"});
    observe = bob->station->tap;
    bob->station->tap = refuse_fragments;
    AWAIT(run, freshet_client_entity_count(bob->client), SECONDS(2));
    assert_int(bob->heard.items[3].type, FRESHET_EVENT_ENTER);
    assert_int(bob->heard.items[3].entity, guest_avatar(bob).id);

    /* Five times what the link can carry. */
    for (int round = 1; round <= 50; round++) {
        scenario_stir_dots(run, 300);
        freshet_set(guest_avatar(bob), "health", freshet_int(round));
        if (round % 10 == 0) guest_send(bob, "say", formatted("\"%s\"", repeated("x", 3000)));
        scenario_rest(run, MILLIS(200));
        assert_between(guest_field(bob, guest_avatar(bob), "health").as.integer,
                       round > 10 ? round - 1 : 0, round);
    }
    assert_int(freshet_client_entity_count(bob->client), 2001);
    assert_between(freshet_tick(run->server) - oldest_confirmed_tick(bob), 0, 2 * TICKS_PER_SECOND);
    assert_between(bob->largest_datagram_bytes, 1100, DATAGRAM_BYTES_MAX);
    scenario_stop(run);
}

Test(sync, a_full_view_keeps_the_nearest) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.sessions.view_entities_max = 4});
    FreshetEntity dots[6];
    for (int i = 5; i >= 0; i--) dots[i] = freshet_spawn(run->home, "dot", AT(150 + 50 * i, 100));
    Guest *bob = scenario_join(run, "bob");
    for (int i = 0; i < 6; i++) assert_int(guest_sees(bob, dots[i]), i < 3);

    freshet_teleport(guest_avatar(bob), AT(450, 100));
    scenario_rest(run, SECONDS(1));
    for (int i = 0; i < 6; i++) assert_int(guest_sees(bob, dots[i]), i >= 3);
    scenario_stop(run);
}

Test(sync, pacing_along_the_edge_of_the_view_causes_no_churn) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    const double edge = 100 + SANDBOX_VIEW_RADIUS;
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(edge + 10, 100));
    Guest *bob = scenario_join(run, "bob");
    cr_assert_not(guest_sees(bob, dot));
    for (int step = 0; step < 10; step++) {
        freshet_walk_to(dot, AT(edge + (step % 2 ? 10 : -10), 100), 0);
        scenario_rest(run, MILLIS(400));
    }
    assert_int(guest_count_for(bob, FRESHET_EVENT_ENTER, dot), 1);
    assert_int(guest_count_for(bob, FRESHET_EVENT_LEAVE, dot), 0);
    scenario_stop(run);
}

Test(sync, a_walk_costs_nothing_after_its_start) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.sim.spawn = "1000,1000"});
    Guest *bob = scenario_join(run, "bob");
    guest_send(bob, "walk", "[1000,2000]");
    scenario_rest(run, SECONDS(1));
    uint64_t before = bob->datagrams;
    scenario_rest(run, SECONDS(8));
    assert_between(bob->datagrams - before, 3, 8); /* Heartbeats. */

    scenario_rest(run, SECONDS(2));
    assert_int(guest_count(bob, FRESHET_EVENT_UPDATE), 2); /* The start and the arrival. */
    assert_at(guest_entity(bob, guest_avatar(bob))->confirmed.position, 1000, 2000);
    scenario_stop(run);
}
