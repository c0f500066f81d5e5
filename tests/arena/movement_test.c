#include "tests/arena/stage.h"

#include "server/games/arena/arena.h"
#include "support/files.h"

static FreshetValue read_vectors(void) {
    static Buffer text;
    cr_assert(file_read(FRESHET_VECTORS_DIR "/arena.json", &text, &(Failure){0}));
    return parsed(buffer_text(&text));
}

Test(movement, the_server_moves_a_fighter_as_the_page_does) {
    FreshetValue vectors = read_vectors();
    FreshetValue rows = freshet_member(vectors, "rows"), walks = freshet_member(vectors, "walks");
    Map map = {0};
    for (size_t i = 0; i < rows.length; i++)
        memcpy(map.tiles[i], rows.as.items[i].as.string, rows.length);
    cr_assert(walks.length);
    for (size_t i = 0; i < walks.length; i++) {
        FreshetValue walk = walks.as.items[i];
        FreshetPoint direction = freshet_to_point(freshet_member(walk, "direction"));
        Body body = {.position = freshet_to_point(freshet_member(walk, "from"))};
        for (int64_t ticks = freshet_member(walk, "ticks").as.integer; ticks--;)
            body = physics_step(&map, body.position, direction);
        assert_near(body.position, freshet_to_point(freshet_member(walk, "to")), 1e-5);
        assert_near(body.velocity, freshet_to_point(freshet_member(walk, "velocity")), 1e-5);
    }
}

static void predict(FreshetBody *body, const FreshetValue *input, void *map) {
    Body next = physics_step(map, body->position, freshet_to_point(*input));
    body->position = next.position;
    body->velocity = next.velocity;
}

Test(movement, through_mobile_it_answers_within_a_frame_and_stops_at_a_wall) {
    Scenario *run = stage_start("mobile", 1);
    Map map = {0};
    Guest *ann = scenario_join_with(
        run, &(FreshetClientOptions){.name = "ann", .predict = predict, .predict_data = &map});
    memcpy(&map, guest_await(ann, FRESHET_EVENT_BLOB).value.as.bytes, sizeof map);
    FreshetEntity avatar = guest_avatar(ann);
    put(ann, AT(300, 96)); /* Every map has a street along its top. */
    scenario_rest(run, SECONDS(3));
    assert_at(guest_draws(ann, avatar), 300, 96);

    guest_hold(ann, -1, 0);
    scenario_rest(run, FRAME);
    assert_between(300 - guest_draws(ann, avatar).x, 2, 8);
    assert_at(freshet_position(avatar), 300, 96);

    /* Without the hook, the avatar would run a round trip's way into the wall: over 20 units. */
    const double at_wall = TILE_UNITS + BODY_RADIUS;
    for (int frame = 0; frame < 150; frame++) {
        double before = guest_draws(ann, avatar).x;
        scenario_rest(run, FRAME);
        assert_between(guest_draws(ann, avatar).x, at_wall - 3, before + 1);
    }
    assert_near(guest_draws(ann, avatar), AT(at_wall, 96), 0.5);
    assert_near(freshet_position(avatar), AT(at_wall, 96), 0.01);
    stage_stop(run);
}

Test(movement, a_straight_run_is_one_record) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(100, 100)), *bob = enter_at(run, "bob", AT(400, 100));
    size_t before = guest_count_for(bob, FRESHET_EVENT_UPDATE, guest_avatar(ann));
    guest_hold(ann, 1, 1);
    scenario_rest(run, SECONDS(3));
    assert_int(guest_count_for(bob, FRESHET_EVENT_UPDATE, guest_avatar(ann)) - before, 1);
    stage_stop(run);
}

Test(movement, every_open_tile_of_a_map_can_be_reached) {
    Scenario *run = stage_start("lan", 1);
    for (int i = 0; i < 3; i++) {
        Map map;
        map_generate(&map, run->home);
        for (int tile = 0; tile < MAP_TILES * MAP_TILES; tile++) {
            FreshetPoint goal = map_center_of(tile % MAP_TILES, tile / MAP_TILES);
            if (map_tile_at(&map, goal) == TILE_WALL) continue;
            Route route = route_find(&map, map_center_of(1, 1), goal);
            assert_near(route.corners[route.count - 1], goal, 0);
        }
    }
    stage_stop(run);
}

static size_t arrivals;

static void count_arrival(FreshetEntity entity) {
    arrivals += freshet_is(entity, "drone");
    arena_game.on_arrive(entity);
}

Test(movement, a_drone_walks_round_walls_arrives_and_sets_off_again) {
    FreshetGame game = arena_game;
    game.on_arrive = count_arrival;
    arena_settings.drones = 1;
    Scenario *run = scenario_start(&(ScenarioOptions){.seed = 1, .game = &game});
    Guest *ann = scenario_join(run, "ann");
    FreshetEntity drone = first_of_kind(world_of(ann), "drone");
    for (int step = 0; arrivals < 3; step++) {
        assert_between(step, 0, 1200);
        scenario_rest(run, MILLIS(100));
        /* The fighters' physics would push it if it touched a wall. */
        FreshetPoint at = freshet_position(drone);
        assert_near(physics_step(&match_of(ann)->map, at, AT(0, 0)).position, at, 0);
    }
    assert_between(distance(freshet_velocity(drone), AT(0, 0)), DRONE_SPEED - 1, DRONE_SPEED + 1);
    stage_stop(run);
}
