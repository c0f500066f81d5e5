/* A game's mistake changes nothing, and its message names the call and the field. */
#include "tests/helpers/scenario.h"

#define assert_misuse(call, message) ((void)(call), assert_text(scenario_take_misuse(run), message))

Test(misuse, of_fields) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(0, 0));
    assert_misuse(freshet_set(thing, "mana", freshet_int(1)),
                  "freshet_set: 'thing' has no field 'mana'");
    assert_misuse(freshet_get(thing, NULL), "freshet_get: 'thing' has no field '(null)'");
    assert_misuse(freshet_set(thing, "level", freshet_int(61)),
                  "freshet_set: thing: level: 61 is outside 1 to 60");
    assert_misuse(freshet_set(thing, "home", parsed("[1,\"2\"]")),
                  "freshet_set: thing: home: y: expected number, got string");
    assert_misuse(freshet_set_item(thing, "items", 1, parsed("[\"a\"]")),
                  "freshet_set_item: thing: items: has no item 1");
    assert_misuse(freshet_set_item(thing, "items", 0, parsed("[1]")),
                  "freshet_set_item: thing: items: tag: expected string, got int");
    assert_json(freshet_get(thing, "level"), "1");
    assert_json(freshet_get(thing, "items"), "[]");
    scenario_stop(run);
}

Test(misuse, of_entities_and_motion) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(5, 5));
    assert_misuse(freshet_spawn(run->home, "orc", AT(0, 0)),
                  "freshet_spawn: the game has no kind 'orc'");
    assert_misuse(freshet_spawn(run->home, "dot", AT(NAN, 0)), "freshet_spawn: at is not finite");
    assert_misuse(freshet_walk_to(thing, AT(0, INFINITY), 0),
                  "freshet_walk_to: a point is not finite");
    assert_misuse(freshet_walk_to(thing, AT(0, 0), NAN),
                  "freshet_walk_to: needs 1 to 4096 waypoints, and a speed of 0 or more");
    assert_misuse(freshet_place(thing, AT(0, 0), AT(NAN, 0)),
                  "freshet_place: velocity is not finite");
    assert_misuse(freshet_face(thing, NAN), "freshet_face: radians is not finite");
    assert_misuse(freshet_set_weight(thing, 0), "freshet_set_weight: 0 is outside 0.001 to 1000");
    scenario_rest(run, SECONDS(1));
    assert_at(freshet_position(thing), 5, 5);
    assert_int(freshet_entity_count(run->home), 1);
    scenario_stop(run);
}

Test(misuse, huge_but_finite_numbers_are_clamped) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(1e308, -1e308));
    assert_at(freshet_position(thing), SANDBOX_WORLD_SIZE, 0);
    freshet_steer(thing, AT(-1.7e308, 1.7e308));
    freshet_face(thing, 1e308);
    freshet_place(thing, AT(1e308, 1e308), AT(-1e308, 1e308));
    freshet_walk_to(thing, AT(-1e308, 1e308), INFINITY);
    scenario_rest(run, SECONDS(1));
    assert_at(freshet_position(thing), 0, SANDBOX_WORLD_SIZE);
    assert_int(freshet_nearby(run->home, AT(1e308, -1e308), 10, NULL, &thing, 1), 0);
    assert_contains(scenario_take_misuse(run), "freshet_walk_to: a speed of inf is cut to 131072");
    scenario_stop(run);
}

Test(misuse, of_players_worlds_and_messages) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer player = guest_player(bob);
    FreshetEntity stranger =
        freshet_spawn(freshet_world_create(run->server, NULL), "dot", AT(0, 0));
    assert_misuse(freshet_send(player, "boom", freshet_none()),
                  "freshet_send: the game has no event 'boom'");
    assert_misuse(freshet_send_to_world(run->home, "noted", freshet_bool(true)),
                  "freshet_send_to_world: noted: expected int, got bool");
    assert_misuse(freshet_send(player, "said", freshet_string(repeated("x", 16384))),
                  "freshet_send: said: over 16384 bytes; send a blob");
    assert_misuse(freshet_send_blob(player, "map", NULL, 5),
                  "freshet_send_blob: map: needs its bytes, and 16777216 of them at most");
    assert_misuse(freshet_follow(player, stranger),
                  "freshet_follow: the entity is in another world than 'bob'");
    assert_misuse(freshet_seen_at(player, guest_avatar(bob), &AT(0, 0)),
                  "freshet_seen_at: the kind 'hero' needs .rewind = true");
    assert_misuse(freshet_world_destroy(run->home),
                  "freshet_world_destroy: the home world cannot be destroyed");
    assert_misuse(freshet_world_data(run->home),
                  "freshet_world_data: the game's world_data_bytes is 0");
    assert_misuse(freshet_timer_start(run->home, NULL),
                  "freshet_timer_start: needs a run function");
    scenario_rest(run, SECONDS(1));
    assert_int(guest_count(bob, FRESHET_EVENT_MESSAGE), 0);
    scenario_stop(run);
}

static bool remove_while_asked(FreshetPlayer player, FreshetEntity entity) {
    freshet_kick(player, "No");
    freshet_remove(entity);
    return true;
}

Test(misuse, of_the_filter) {
    FreshetGame game = sandbox;
    game.can_see = remove_while_asked;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0));
    cr_assert(guest_sees(scenario_join(run, "bob"), dot));
    assert_text(scenario_take_misuse(run), "freshet_remove: can_see must change nothing");
    scenario_stop(run);
}

Test(misuse, of_the_games_tables_stops_the_start) {
    FreshetGame game = sandbox;
    game.commands = FRESHET_COMMANDS({.name = "jump"});
    Failure failure;
    cr_assert_not(network_create(&game, &(HostOptions){0}, 0, &failure));
    assert_text(failure.text, "the game is not valid: commands: jump: needs a run function");
}

Test(misuse, of_zones) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetPlayer bob = guest_player(scenario_join(run, "bob"));
    FreshetValue large = freshet_string(repeated("x", 16 << 10));
    assert_misuse(freshet_publish(run->server, &(FreshetMessage){0}),
                  "freshet_publish: a topic is 1 to 64 bytes of UTF-8");
    assert_misuse(freshet_publish(run->server, &(FreshetMessage){.topic = "a", .value = large}),
                  "freshet_publish: a value takes 16 KiB at most");
    assert_misuse(freshet_transfer(bob, &(FreshetTransferOptions){.note = freshet_reference(1)}),
                  "freshet_transfer: an entity's id does not outlast the server");
    assert_misuse(freshet_transfer(bob, &(FreshetTransferOptions){.at = &(FreshetPoint){NAN, 0}}),
                  "freshet_transfer: at is not finite");
    scenario_stop(run);
}
