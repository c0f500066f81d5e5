#include "tests/arena/stage.h"

#include "native-client/client.h"
#include "server/games/arena/arena.h"

static double aim_at_drawn(const Guest *shooter, FreshetEntity target) {
    return radians_toward(guest_draws(shooter, guest_avatar(shooter)),
                          guest_draws(shooter, target));
}

static void draw_frames(Guest *guest, FreshetEntity entity, int count) {
    while (count--) {
        scenario_rest(guest->run, FRAME);
        guest_draws(guest, entity);
    }
}

Test(combat, through_mobile_the_rail_hits_a_runner_where_it_is_drawn) {
    Scenario *run = stage_start("mobile", 1);
    Guest *ann = enter_at(run, "ann", AT(300, 800)), *bob = enter_at(run, "bob", AT(600, 650));
    FreshetEntity target = guest_avatar(bob);
    /* With less delay, where the target is drawn and where it is are too close to tell apart. */
    ann->client->session->clock.fixed_delay = MILLIS(100);
    for (int shot = 0; shot < 12; shot++) {
        guest_hold(bob, 0, shot % 2 ? -1 : 1);
        draw_frames(ann, target, 60);
        double radians = aim_at_drawn(ann, target);
        shoot(ann, "rail", radians);
        AWAIT(run, health_of(target) == FIGHTER_HEALTH - RAIL_DAMAGE, SECONDS(1));

        /* The same shot, judged by where the target is, is a clear miss. */
        cr_assert(isinf(ray_to_circle(AT(300, 800), radians, freshet_position(target),
                                      1.5 * (BODY_RADIUS + RAIL_RADIUS))));
        freshet_set(target, "health", freshet_int(FIGHTER_HEALTH));
        draw_frames(ann, target, 30);
    }

    /* And so is a shot at where the target will be when the command arrives. */
    guest_hold(bob, 0, 1);
    draw_frames(ann, target, 60);
    FreshetPoint ahead = freshet_position(target);
    shoot(ann, "rail", radians_toward(AT(300, 800), AT(ahead.x, ahead.y + 0.06 * FIGHTER_SPEED)));
    scenario_rest(run, SECONDS(1));
    assert_int(health_of(target), FIGHTER_HEALTH);
    assert_int(guest_count(ann, FRESHET_EVENT_ERROR), 0);
    stage_stop(run);
}

Test(combat, a_bolt_takes_time_and_a_wall_stops_both_weapons) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(500, 120));
    FreshetEntity target = guest_avatar(bob);
    shoot(ann, "fire", 0);
    scenario_rest(run, MILLIS(500));
    assert_int(health_of(target), FIGHTER_HEALTH);
    scenario_rest(run, MILLIS(200));
    assert_int(health_of(target), FIGHTER_HEALTH - BOLT_DAMAGE);
    assert_int(freshet_member(last_heard(ann, "hit"), "target").as.entity, target.id);

    match_of(ann)->map.tiles[2][6] = TILE_WALL;
    shoot(ann, "fire", 0);
    shoot(ann, "rail", 0);
    scenario_rest(run, SECONDS(1));
    assert_int(health_of(target), FIGHTER_HEALTH - BOLT_DAMAGE);
    assert_int(freshet_member(last_heard(bob, "beam"), "x").as.number, 6 * TILE_UNITS);
    assert_int(first_of_kind(world_of(ann), "bolt").id, 0);
    stage_stop(run);
}

Test(combat, asking_faster_does_not_shoot_faster) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(120, 300));
    size_t before = guest_count(bob, FRESHET_EVENT_ENTER);
    for (int i = 0; i < 100; i++) {
        shoot(ann, "fire", 0);
        scenario_rest(run, MILLIS(20));
    }
    assert_between(guest_count(bob, FRESHET_EVENT_ENTER) - before, 10, 12);

    shoot(ann, "rail", 0);
    shoot(ann, "rail", 0);
    assert_contains(guest_await(ann, FRESHET_EVENT_ERROR).text, "charging");
    assert_int(freshet_client_send_json(ann->client, "rail", "7"), FRESHET_INVALID);
    stage_stop(run);
}

Test(combat, the_dead_watch_their_killer_and_then_respawn) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(500, 120));
    FreshetEntity killer = guest_avatar(ann), body = guest_avatar(bob);
    freshet_set(body, "health", freshet_int(1));
    shoot(ann, "rail", 0);
    guest_hold(ann, 0, 1);
    scenario_rest(run, SECONDS(2));
    shoot(bob, "rail", 0);
    shoot(bob, "fire", 0);
    guest_send(bob, "use", "\"nova\"");

    const FreshetView *view = freshet_client_view(bob->client);
    assert_int(view->entity, killer.id);
    assert_int(view->avatar, 0);
    assert_near(view->center, freshet_position(killer), 40);
    cr_assert(!guest_sees(ann, body));
    assert_json(last_heard(ann, "kill"), "{\"killer\":\"ann\",\"victim\":\"bob\"}");
    assert_json(guest_field(bob, match_of(bob)->scoreboard, "rows"),
                "[{\"name\":\"ann\",\"kills\":1,\"deaths\":0},"
                "{\"name\":\"bob\",\"kills\":0,\"deaths\":1}]");

    scenario_rest(run, MILLIS(RESPAWN_MS - 1800));
    assert_int(freshet_client_view(bob->client)->avatar, guest_avatar(bob).id);
    assert_int(guest_field(bob, guest_avatar(bob), "health").as.integer, FIGHTER_HEALTH);
    stage_stop(run);
}

Test(combat, the_result_of_a_round_stands_until_the_next_starts) {
    Scenario *run = stage_start("lan", 1);
    arena_settings.kills_to_win = 1;
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(300, 120));
    freshet_set(guest_avatar(bob), "health", freshet_int(1));
    shoot(ann, "fire", 0);
    scenario_rest(run, SECONDS(1));
    assert_json(last_heard(bob, "win"), "\"ann\"");

    AWAIT(run, guest_avatar(bob).id, MILLIS(RESPAWN_MS));
    put(bob, AT(300, 120));
    give(ann, "nova");
    shoot(ann, "fire", 0);
    guest_send(ann, "use", "\"nova\"");
    scenario_rest(run, MILLIS(RESULT_MS - RESPAWN_MS - 500));
    FreshetEntity board = match_of(bob)->scoreboard;
    assert_int(health_of(guest_avatar(bob)), FIGHTER_HEALTH);
    assert_text(guest_await(ann, FRESHET_EVENT_ERROR).text, "The round is over");
    assert_text(guest_field(bob, board, "winner").as.string, "ann");
    assert_json(guest_field(bob, board, "rows").as.items[0],
                "{\"name\":\"ann\",\"kills\":1,\"deaths\":0}");

    AWAIT(run, !guest_field(bob, board, "winner").length, SECONDS(1));
    assert_json(guest_field(bob, board, "rows").as.items[0],
                "{\"name\":\"ann\",\"kills\":0,\"deaths\":0}");
    shoot(ann, "fire", 0);
    AWAIT(run, health_of(guest_avatar(bob)) < FIGHTER_HEALTH, SECONDS(1));
    stage_stop(run);
}

Test(combat, a_drone_shoots_and_when_shot_leaves_a_pickup_and_is_replaced) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120));
    drone_spawn(world_of(ann));
    FreshetEntity drone = first_of_kind(world_of(ann), "drone");
    freshet_teleport(drone, AT(300, 120));
    AWAIT(run, health_of(guest_avatar(ann)) < FIGHTER_HEALTH, SECONDS(3));

    shoot(ann, "rail", 0);
    AWAIT(run, !freshet_entity_exists(drone), SECONDS(1));
    assert_at(freshet_position(first_of_kind(world_of(ann), "pickup")), 300, 120);
    AWAIT(run, first_of_kind(world_of(ann), "drone").id, MILLIS(DRONE_RESPAWN_MS + 100));
    stage_stop(run);
}

Test(combat, a_medkit_at_full_health_is_kept) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120));
    give(ann, "medkit");
    guest_send(ann, "use", "\"medkit\"");
    assert_text(guest_await(ann, FRESHET_EVENT_ERROR).text, "You are at full health");
    assert_json(freshet_get(guest_avatar(ann), "inventory"), "[{\"item\":\"medkit\",\"count\":1}]");
    stage_stop(run);
}

Test(combat, items_stack_and_are_used_up) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(300, 120));
    FreshetEntity avatar = guest_avatar(ann);
    give(ann, "medkit");
    for (int i = 0; i < STACK_MAX; i++) give(ann, "nova");
    assert_json(guest_field(ann, avatar, "inventory"),
                "[{\"item\":\"medkit\",\"count\":1},{\"item\":\"nova\",\"count\":3}]");

    freshet_set(avatar, "health", freshet_int(70));
    guest_send(ann, "use", "\"medkit\"");
    guest_send(ann, "use", "\"nova\"");
    guest_send(ann, "use", "\"medkit\"");
    scenario_rest(run, SECONDS(1));
    assert_json(guest_field(ann, avatar, "inventory"), "[{\"item\":\"nova\",\"count\":2}]");
    assert_int(health_of(avatar), FIGHTER_HEALTH);
    assert_int(health_of(guest_avatar(bob)), FIGHTER_HEALTH - BOLT_DAMAGE);
    assert_int(guest_count(ann, FRESHET_EVENT_ERROR), 1);
    stage_stop(run);
}
