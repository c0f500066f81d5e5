#include "tests/helpers/scenario.h"

static int arrivals;
static uint64_t arrived_at;

static void count_arrival(FreshetEntity entity) {
    arrivals++;
    arrived_at = freshet_tick(entity.server);
}

static Scenario *run;
static Guest *bob;
static FreshetEntity dot;

static void set_up(void) {
    static FreshetGame game;
    game = sandbox;
    game.on_arrive = count_arrival;
    run = scenario_start(&(ScenarioOptions){.game = &game, .host.sim.view_radius = 4000});
    dot = freshet_spawn(run->home, "dot", AT(100, 100));
    bob = scenario_join(run, "bob");
}

TestSuite(movement, .init = set_up);

static void pass_tick(void) {
    uint64_t tick = freshet_tick(run->server);
    AWAIT(run, freshet_tick(run->server) > tick, MILLIS(20));
}

Test(movement, a_path_passes_each_waypoint_and_arrives_once) {
    const FreshetPoint path[] = {{200, 100}, {200, 100}, {200, 300}, {-50, 300}};
    uint64_t start = freshet_tick(run->server);
    freshet_walk_path(dot, path, COUNT_OF(path), 200);
    scenario_rest(run, SECONDS(1));
    assert_near(freshet_position(dot), AT(200, 200), 4);
    assert_at(freshet_velocity(dot), 0, 200);

    scenario_rest(run, SECONDS(3));
    assert_int(arrivals, 1);
    assert_between(arrived_at - start, 150, 151);
    assert_near(guest_draws(bob, dot), AT(0, 300), 0.001);
    assert_between(guest_entity(bob, dot)->confirmed.facing_radians, M_PI, M_PI);
    scenario_stop(run);
}

Test(movement, a_walk_to_the_spot_arrives_and_an_interrupted_one_does_not) {
    freshet_walk_to(dot, AT(100, 100), 0);
    pass_tick();
    assert_int(arrivals, 1);
    freshet_walk_path(dot, (FreshetPoint[]){{300, 100}, {300, 300}}, 2, 0);
    scenario_rest(run, SECONDS(1));
    freshet_stop(dot);
    scenario_rest(run, SECONDS(5));
    assert_int(arrivals, 1);
    assert_at(freshet_position(dot), 200, 100);
    scenario_stop(run);
}

Test(movement, an_order_that_changes_nothing_sends_nothing) {
    for (int tick = 0; tick < 120; tick++) {
        if (tick < 60)
            freshet_walk_to(dot, AT(1000, 777), 0);
        else
            freshet_move(dot, AT(-10, 3));
        pass_tick();
    }
    assert_int(guest_count_for(bob, FRESHET_EVENT_UPDATE, dot), 2);
    scenario_stop(run);
}

Test(movement, a_velocity_stops_at_the_edge_and_facing_can_be_set) {
    freshet_move(dot, AT(-500, 0));
    freshet_face(dot, -1);
    scenario_rest(run, SECONDS(1));
    assert_at(freshet_position(dot), 0, 100);
    assert_near(guest_draws(bob, dot), AT(0, 100), 0.001);
    assert_between(guest_entity(bob, dot)->confirmed.facing_radians, -1.0001, -0.9999);
    scenario_stop(run);
}

Test(movement, own_physics_is_exact_on_the_server_and_sent_only_when_off) {
    for (int tick = 0; tick < 600; tick++) {
        double angle = tick / 120.0;
        FreshetPoint position = {500 + 100 * cos(angle), 500 + 100 * sin(angle)};
        freshet_place(dot, position, AT(-50 * sin(angle), 50 * cos(angle)));
        assert_near(freshet_position(dot), position, 0);
        const Entity *entity = world_find(run->host->sim.worlds.home, dot.id);
        assert_near(point_units(entity->position, &entity->world->space), position, 0.5);
        pass_tick();
    }
    assert_between(guest_count_for(bob, FRESHET_EVENT_UPDATE, dot), 30, 70);

    FreshetPoint end = freshet_position(dot);
    freshet_place(dot, end, AT(0, 0));
    scenario_rest(run, SECONDS(2));
    assert_near(guest_draws(bob, dot), end, 0.1);
    scenario_stop(run);
}
