/* A game that has grown works up to the stated limits, and hears of it when it passes one. */
#include "tests/helpers/scenario.h"

#include <math.h>

static void ignore_command(FreshetPlayer player, FreshetValue args) {
    (void)player, (void)args;
}

static void spawn_last_kind(FreshetPlayer player) {
    freshet_spawn_avatar(player, "kind_255", AT(1, 1));
}

Test(growth, a_schema_with_256_of_everything_is_served) {
    static FreshetField members[33], events[257];
    static FreshetKind kinds[257];
    static FreshetCommand commands[257];
    for (int i = 0; i < 32; i++)
        members[i] = (FreshetField){.name = formatted("member_%d", i), .type = FRESHET_INT};
    for (int i = 0; i < 256; i++) {
        kinds[i] = (FreshetKind){.name = formatted("kind_%d", i), .fields = members};
        events[i] = (FreshetField){formatted("event_%d", i), FRESHET_STRUCT, .members = members};
        commands[i] = (FreshetCommand){.name = formatted("command_%d", i),
                                       .args = {.type = FRESHET_STRUCT, .members = members},
                                       .run = ignore_command};
    }
    FreshetGame game = {.id = "grown",
                        .kinds = kinds,
                        .commands = commands,
                        .events = events,
                        .on_join = spawn_last_kind};
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game, .link.rtt_ms = 20});
    cr_assert_gt(run->host->sessions.schema_message.size, (size_t)4 * UINT16_MAX);
    Guest *bob = scenario_join(run, "bob");
    freshet_set(guest_avatar(bob), "member_31", freshet_int(7));
    scenario_rest(run, MILLIS(200));
    assert_json(guest_field(bob, guest_avatar(bob), "member_31"), "7");
    scenario_stop(run);
}

static Stamp arrived_at;

static void note_arrival(FreshetEntity entity) {
    arrived_at = freshet_tick(entity.server);
}

Test(growth, a_path_takes_the_time_of_its_length_however_close_its_waypoints) {
    FreshetGame game = sandbox;
    game.on_arrive = note_arrival;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    static FreshetPoint path[600];
    for (int staircase = 0; staircase < 2; staircase++) {
        for (int step = 1; step <= 15; step += 7) {
            FreshetPoint at = {100, 100};
            FreshetEntity dot = freshet_spawn(run->home, "dot", at);
            for (int i = 0; i < 600 / step; i++) {
                *(staircase && i % 2 ? &at.y : &at.x) += step;
                path[i] = at;
            }
            Stamp start = freshet_tick(run->server);
            freshet_walk_path(dot, path, 600 / step, 300);
            AWAIT(run, arrived_at > start, SECONDS(3));
            assert_int(arrived_at - start, 120);
            assert_at(freshet_position(dot), at.x, at.y);
        }
    }
    scenario_stop(run);
}

Test(growth, what_is_nearby_is_seen_however_much_is_owned_or_watched) {
    for (int owns = 0; owns < 2; owns++) {
        Scenario *run = scenario_start(&(ScenarioOptions){0});
        Guest *bob = scenario_join(run, "bob");
        FreshetEntity far = {0};
        for (int i = 0; i < 2100; i++) {
            far = freshet_spawn(run->home, "dot", AT(1900, 1900));
            if (owns)
                freshet_set_owner(far, guest_player(bob));
            else
                freshet_watch(guest_player(bob), far, true);
        }
        FreshetEntity neighbor = guest_avatar(scenario_join(run, "ann"));
        AWAIT(run, guest_sees(bob, neighbor) && bob->held.count == 2102, SECONDS(20));
        scenario_stop(run);
    }
}

Test(growth, a_velocity_over_the_limit_keeps_its_direction) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0));
    freshet_move(dot, AT(1e6, 2e5));
    FreshetPoint velocity = freshet_velocity(dot);
    assert_between(velocity.x / velocity.y, 4.999, 5.001);
    assert_between(hypot(velocity.x, velocity.y), 131071, 131073);
    assert_contains(scenario_take_misuse(run), "is cut to 131072 units a second");
    scenario_stop(run);
}

Test(growth, watching_an_entity_of_another_world_is_misuse) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity dot = freshet_spawn(freshet_world_create(run->server, NULL), "dot", AT(0, 0));
    freshet_watch(guest_player(scenario_join(run, "bob")), dot, true);
    assert_text(scenario_take_misuse(run),
                "freshet_watch: the entity is in another world than 'bob'");
    scenario_stop(run);
}
