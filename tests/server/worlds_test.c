#include "tests/helpers/scenario.h"

Test(worlds, a_player_moves_with_what_it_owns_and_sees_only_the_new_world) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
    FreshetWorld cave =
        freshet_world_create(run->server, &(FreshetWorldOptions){.width = 300, .height = 200});
    FreshetEntity bat = freshet_spawn(cave, "dot", AT(100, 100));
    FreshetEntity pet = freshet_spawn(run->home, "thing", AT(900, 900));
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    freshet_set_owner(pet, guest_player(bob));
    freshet_move(pet, AT(50, 0));

    freshet_move_player(guest_player(bob), cave, AT(999, 50));
    freshet_send_to_world(cave, "noted", freshet_int(1));
    scenario_rest(run, SECONDS(1));
    assert_at(freshet_client_view(bob->client)->world_size, 300, 200);
    assert_at(guest_draws(bob, pet), 300, 50);
    cr_assert(guest_sees(bob, bat) && !guest_sees(bob, guest_avatar(ann)));
    assert_int(freshet_client_entity_count(ann->client), 1);
    assert_int(guest_count(bob, FRESHET_EVENT_MESSAGE), 1);
    assert_int(guest_count(ann, FRESHET_EVENT_MESSAGE), 0);

    freshet_world_destroy(cave);
    scenario_rest(run, SECONDS(1));
    assert_int(freshet_player_world(guest_player(bob)).id, run->home.id);
    cr_assert(!freshet_entity_exists(pet) && guest_sees(bob, guest_avatar(ann)));
    scenario_stop(run);
}

static void count_tick(FreshetWorld world) {
    ++*(int *)freshet_world_data(world);
}

Test(worlds, each_has_its_own_data_ticks_and_random_numbers) {
    FreshetGame game = sandbox;
    game.world_data_bytes = sizeof(int);
    game.on_tick = count_tick;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    scenario_rest(run, SECONDS(1));
    FreshetWorld first = freshet_world_create(run->server, &(FreshetWorldOptions){.seed = 5});
    FreshetWorld second = freshet_world_create(run->server, &(FreshetWorldOptions){.seed = 5});
    scenario_rest(run, SECONDS(2));
    assert_int(*(int *)freshet_world_data(first), 120);
    assert_int(*(int *)freshet_world_data(run->home), 181);

    double drawn = freshet_random(first);
    cr_assert(freshet_random(run->home) != drawn && freshet_random(first) != drawn);
    assert_between(freshet_random(second), drawn, drawn);
    scenario_stop(run);
}

Test(worlds, a_radius_query_agrees_with_looking_at_everything) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.sim.spawn = "1000,1000"});
    scenario_spawn_dots(run, 300, 1400);
    freshet_spawn(run->home, "thing", AT(1000, 1000));
    for (int round = 0; round < 100; round++) {
        scenario_stir_dots(run, 1400);
        scenario_rest(run, MILLIS(200));
        FreshetPoint center = AT(round * 23 - 150, 2100 - round * 22);
        double radius = round % 7 * 100, last = 0;
        FreshetEntity found[300];
        size_t count = freshet_nearby(run->home, center, radius, "dot", found, COUNT_OF(found));
        for (size_t i = 0; i < count; i++) {
            double away = distance(freshet_position(found[i]), center);
            assert_between(away, last - 1e-9, radius);
            last = away;
        }
        size_t expected = 0;
        for (size_t i = 0; i < 300; i++)
            expected +=
                distance(freshet_position(freshet_entity_at(run->home, i)), center) <= radius;
        assert_int(count, expected);
    }
    FreshetEntity nearest;
    assert_int(freshet_nearby(run->home, AT(1000, 1000), INFINITY, NULL, &nearest, 1), 1);
    cr_assert(freshet_is(nearest, "thing"));
    scenario_stop(run);
}

Test(worlds, stale_handles_do_nothing_and_never_name_something_new) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetWorld world = freshet_world_create(run->server, NULL);
    FreshetEntity entity = freshet_spawn(world, "thing", AT(5, 5));
    FreshetPlayer player = guest_player(scenario_join(run, "ann"));
    freshet_world_destroy(world);
    freshet_kick(player, "Bye");
    FreshetWorld new_world = freshet_world_create(run->server, NULL);
    Guest *bob = scenario_join(run, "bob");
    FreshetEntity newcomer = freshet_spawn(new_world, "thing", AT(7, 7));

    freshet_remove(entity);
    freshet_teleport(entity, AT(1, 1));
    freshet_set_owner(newcomer, player);
    freshet_kick(player, "Again");
    freshet_send(player, "noted", freshet_int(1));
    freshet_move_player(guest_player(bob), world, AT(1, 1));
    freshet_world_destroy(world);
    cr_assert(!freshet_set(entity, "count", freshet_int(1)) && !freshet_entity_data(entity) &&
              !freshet_player_data(player) && !freshet_spawn(world, "dot", AT(0, 0)).id);
    assert_text(freshet_player_name(player), "");
    assert_json(freshet_get(entity, "count"), "null");
    assert_int(freshet_entity_by_id(run->server, UINT64_MAX).id, 0);
    assert_at(freshet_position((FreshetEntity){0}), 0, 0);

    scenario_rest(run, SECONDS(1));
    assert_at(freshet_position(newcomer), 7, 7);
    assert_int(freshet_owner(newcomer).id, 0);
    assert_int(bob->heard.count, 4);
    assert_text(scenario_take_misuse(run), "");
    scenario_stop(run);
}
