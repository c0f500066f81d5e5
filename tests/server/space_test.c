/* Games with measures of their own: the tick rate, height, the origin and the resolution. */
#include "tests/helpers/scenario.h"

#include "server/api/handles.h"

static const uint32_t RATES[] = {10, 30, 128, 240};

static FreshetGame game;

static Scenario *start(void) {
    return scenario_start(&(ScenarioOptions){.game = &game, .link.rtt_ms = 60});
}

static void run_tick(Scenario *run) {
    uint64_t tick = freshet_tick(run->server);
    AWAIT(run, freshet_tick(run->server) > tick, SECONDS(1));
}

static void count_call(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)world;
    ++*(int *)timer->data;
}

Test(space, a_second_is_a_second_at_any_tick_rate) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        game = sandbox;
        game.tick_rate = RATES[i];
        Scenario *run = start();
        FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 100));
        Guest *bob = scenario_join(run, "bob");
        assert_int(freshet_client_schema(bob->client)->tick_rate, RATES[i]);
        run_tick(run);
        int calls = 0;
        uint64_t first_tick = freshet_tick(run->server);
        freshet_timer_start(
            run->home,
            &(FreshetTimerOptions){.every_seconds = 0.3, .run = count_call, .data = &calls});
        freshet_move(dot, AT(100, 0));
        scenario_rest(run, SECONDS(4) + MILLIS(1));
        assert_int(freshet_tick(run->server) - first_tick, 4 * RATES[i]);
        assert_int(calls, 13);
        assert_near(freshet_position(dot), AT(400, 100), 0);
        /* It is drawn half a round trip, the delay and up to two ticks behind. */
        assert_between(400 - guest_draws(bob, dot).x, 5, 20 + 300.0 / RATES[i]);
        scenario_stop(run);
    }
}

Test(space, the_avatar_is_predicted_without_a_step_back_at_any_tick_rate) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        game = sandbox_in_space(RATES[i]);
        game.spawn = "-200,-200,-50";
        Scenario *run = start();
        Guest *bob = scenario_join(run, "bob");
        scenario_rest(run, SECONDS(2));
        double x = guest_draws(bob, guest_avatar(bob)).x;
        guest_hold(bob, 1, 0);
        for (int frame = 0; frame < 50; frame++) {
            /* The guest polls every 20 ms, so a frame shows up to twice that. */
            scenario_rest(run, MILLIS(20));
            FreshetPoint drawn = guest_draws(bob, guest_avatar(bob));
            assert_between(drawn.x - x, 0, 4.5);
            assert_near(drawn, AT(drawn.x, -200, -50), 0);
            x = drawn.x;
        }
        assert_between(x, -115, -88);
        scenario_stop(run);
    }
}

Test(space, measures_that_cannot_be_are_refused_by_name) {
    const struct {
        FreshetGame game;
        const char *text;
    } cases[] = {{{.tick_rate = 9}, "tick_rate is 10 to 240, not 9"},
                 {{.tick_rate = 241}, "tick_rate is 10 to 240, not 241"},
                 {{.axes = 4}, "axes is 2 or 3"},
                 {{.resolution = 100}, "a power of two up to 1024, not 100"},
                 {{.resolution = 2048}, "a power of two up to 1024, not 2048"},
                 {{.gravity = {0, 0, -9}}, "gravity along z needs .axes = 3"},
                 {{.gravity = {NAN}}, "gravity is 131072 at most"},
                 {{.world_depth = 5}, "depth needs .axes = 3"},
                 {{.world_origin = {0.5}}, "origin is whole units"},
                 {{.world_origin = {0, -1e9}}, "within 524288 of 0"},
                 {{.resolution = 1024, .world_size = 4097}, "4096 units a side at most"},
                 {{.spawn = "1,2,3,4"}, "spawn takes X,Y or X,Y,Z"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        game = cases[i].game;
        game.id = sandbox.id;
        game.kinds = sandbox.kinds;
        Failure failure;
        cr_assert_null(network_create(&game, &(HostOptions){0}, 0, &failure));
        assert_contains(failure.text, cases[i].text);
    }
}

Test(space, a_flat_game_ignores_height_and_cannot_rotate) {
    game = sandbox;
    Scenario *run = start();
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(10, 20, NAN));
    freshet_walk_to(dot, AT(10, 120, 5000), 0);
    scenario_rest(run, MILLIS(1100));
    assert_at(freshet_position(dot), 10, 120, 0);
    assert_int(freshet_nearby(run->home, AT(10, 120, 99), 1, NULL, &dot, 1), 1);
    assert_text(scenario_take_misuse(run), "");
    freshet_rotate(dot, (FreshetRotation){.w = 1});
    assert_contains(scenario_take_misuse(run), "needs .rotation = true");
    scenario_stop(run);
}

Test(space, the_corners_of_the_largest_worlds_reach_a_client_exactly) {
    const uint32_t resolutions[] = {1, 8, 1024};
    for (size_t i = 0; i < 2 * COUNT_OF(resolutions); i++) {
        game = sandbox_in_space(240);
        game.resolution = resolutions[i / 2];
        double side = MIN(524288, (1 << 22) / game.resolution), low = i % 2 ? 524288 : -524288;
        double high = low + side, step = 1.0 / game.resolution;
        game.world_origin = AT(low, low, low);
        game.world_size = game.world_depth = (uint32_t)side;
        game.view_radius = 2 * game.world_size;
        Scenario *run = start();
        const FreshetPoint corners[] = {
            {low, low, low}, {high, high, high}, {high - step, low + step, high - step}};
        Guest *bob = scenario_join(run, "bob");
        for (size_t j = 0; j < COUNT_OF(corners); j++) {
            FreshetEntity dot = freshet_spawn(run->home, "dot", corners[j]);
            AWAIT(run, guest_sees(bob, dot), SECONDS(1));
            assert_near(guest_entity(bob, dot)->confirmed.position, corners[j], 0);
            freshet_launch(dot, AT(1e300, 1e300, -1e300), AT(1e300, 1e300, -1e300));
        }
        assert_contains(scenario_take_misuse(run), "is cut to");
        scenario_rest(run, SECONDS(3));
        for (size_t j = 1; j <= COUNT_OF(corners); j++)
            assert_at(guest_draws(bob, freshet_entity_at(run->home, j)), high, high, low);
        assert_views_match(run);
        scenario_stop(run);
    }
}

Test(space, nearby_is_a_sphere_and_a_view_reaches_to_any_height) {
    game = sandbox_in_space(60);
    game.spawn = "-100,-100,-100";
    game.view_radius = 10;
    Scenario *run = start();
    FreshetEntity above = freshet_spawn(run->home, "dot", AT(-100, -100, 400));
    FreshetEntity beside = freshet_spawn(run->home, "dot", AT(-120, -100, -100));
    FreshetEntity aslant = freshet_spawn(run->home, "dot", AT(-103, -100, -96)), found[3];
    Guest *bob = scenario_join(run, "bob");
    assert_views_match(run);
    cr_assert(guest_sees(bob, above) && !guest_sees(bob, beside));
    assert_int(freshet_nearby(run->home, AT(-100, -100, -100), 4.9, "dot", found, 3), 0);
    assert_int(freshet_nearby(run->home, AT(-100, -100, -100), 500, "dot", found, 3), 3);
    cr_assert(found[0].id == aslant.id && found[1].id == beside.id && found[2].id == above.id);

    freshet_look_at(guest_player(bob), AT(-1, -2, -3));
    assert_views_match(run);
    assert_at(freshet_client_view(bob->client)->center, -1, -2, -3);
    scenario_stop(run);
}

Test(space, a_world_has_its_own_origin_and_depth) {
    game = sandbox_in_space(60);
    Scenario *run = start();
    Guest *bob = scenario_join(run, "bob");
    FreshetWorld cave = freshet_world_create(
        run->server,
        &(FreshetWorldOptions){.width = 10, .height = 20, .depth = 5, .origin = &AT(7, -8, -900)});
    freshet_move_player(guest_player(bob), cave, AT(0, 0, 0));
    assert_views_match(run);
    assert_at(freshet_client_view(bob->client)->world_origin, 7, -8, -900);
    assert_at(freshet_client_view(bob->client)->world_size, 10, 20, 5);
    assert_at(guest_draws(bob, guest_avatar(bob)), 7, 0, -895);
    scenario_stop(run);
}

/* Places `entity` as a game's physics would for two seconds, and counts the segments. */
static int segments_of_flight(Scenario *run, FreshetPoint velocity, FreshetPoint acceleration) {
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0, 100));
    FreshetPoint position = freshet_position(dot);
    const Entity *entity = entity_of(dot);
    double seconds = 1.0 / game.tick_rate;
    int segments = 0;
    for (uint32_t tick = 0; tick < 2 * game.tick_rate; tick++) {
        run_tick(run);
        velocity = vector_plus(velocity, vector_times(acceleration, seconds));
        position = vector_plus(position, vector_times(velocity, seconds));
        Motion before = entity->motion;
        freshet_place(dot, position, velocity);
        segments += !motion_equal(&before, &entity->motion);
        assert_near(point_units(entity->position, &entity->world->space), position, 4.0 / 64);
    }
    return segments;
}

Test(space, a_placed_jump_is_one_segment_and_a_steady_thrust_is_a_few) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        game = sandbox_in_space(RATES[i]);
        Scenario *run = start();
        assert_int(segments_of_flight(run, AT(5, 3, 12), game.gravity), 1);
        assert_between(segments_of_flight(run, AT(5, 3, 0), AT(-9, 4, 2)), 1, 4);
        scenario_stop(run);
    }
}

Test(space, a_launch_is_the_sum_of_its_ticks_even_past_the_longest_segment) {
    game = sandbox_in_space(240);
    Scenario *run = start();
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0, 0));
    freshet_launch(dot, AT(0, 0, 0), AT(1.0 / 64, 0, 0));
    double ticks = 1.25 * ACCELERATED_TICKS_MAX;
    for (int tick = 0; tick < ticks; tick++) {
        simulation_run_tick(run->server);
        simulation_begin_next_tick(run->server);
    }
    /* Each renewal rounds the velocity to a step a second. */
    assert_near(freshet_position(dot), AT(ticks * (ticks + 1) / 2 / 64 / 240 / 240), 2);
    scenario_stop(run);
}

Test(space, a_rotation_lasts_through_motion_and_small_turns_add_up) {
    game = sandbox_in_space(240);
    Scenario *run = start();
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0, 0));
    Guest *bob = scenario_join(run, "bob");
    freshet_rotate(dot, (FreshetRotation){.x = 3, .w = 4});
    freshet_walk_to(dot, AT(0, 10, 10), 0);
    scenario_rest(run, SECONDS(1));
    FreshetRotation drawn = guest_entity(bob, dot)->pose.rotation;
    assert_near(AT(drawn.x, drawn.y, drawn.w), AT(0.6, 0, 0.8), 0.001);

    /* Each turn is less than half of what the wire can tell apart. */
    freshet_move(dot, AT(1, 0, 0));
    freshet_face(dot, 0);
    for (int tick = 0; tick < 240; tick++) {
        freshet_face(dot, freshet_facing(dot) + 0.002);
        run_tick(run);
    }
    assert_between(freshet_facing(dot), 0.4799, 0.4801);
    assert_at(freshet_position(dot), 1, 10, 10);
    freshet_rotate(dot, (FreshetRotation){0});
    assert_contains(scenario_take_misuse(run), "zero or not finite");
    scenario_stop(run);
}
