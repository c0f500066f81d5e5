/* What a callback is handed lasts until it returns, and the names that values bring along reorder
 * nothing. The sanitizers see whatever was freed too soon. */
#include "tests/helpers/scenario.h"

static Scenario *run;
static FreshetEntity left, right;

static void set_up(void) {
    run = scenario_start(&(ScenarioOptions){0});
    left = freshet_spawn(run->home, "thing", AT(0, 0));
    right = freshet_spawn(run->home, "thing", AT(0, 0));
}

TestSuite(lifetimes, .init = set_up);

static void swap_fields(FreshetServer *server, void *field) {
    (void)server;
    FreshetValue a = freshet_get(left, field), b = freshet_get(right, field);
    freshet_set(left, field, b);
    freshet_set(right, field, a);
}

Test(lifetimes, two_entities_swap_a_field) {
    const char *cases[][3] = {{"text", "\"sword\"", "\"a much longer shield\""},
                              {"items", "[{\"tag\":\"a\",\"parts\":[{\"size\":1}]}]", "[]"},
                              {"home", "{\"x\":1,\"y\":2}", "{\"x\":3,\"y\":4}"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        freshet_set(left, cases[i][0], parsed(cases[i][1]));
        freshet_set(right, cases[i][0], parsed(cases[i][2]));
        scenario_call(run, swap_fields, (void *)cases[i][0]);
        assert_json(freshet_get(left, cases[i][0]), cases[i][2]);
        assert_json(freshet_get(right, cases[i][0]), cases[i][1]);
    }
    scenario_stop(run);
}

static void swap_items(FreshetServer *server, void *data) {
    (void)server, (void)data;
    FreshetValue items = freshet_get(left, "items");
    freshet_set_item(left, "items", 0, items.as.items[1]);
    freshet_set_item(left, "items", 1, items.as.items[0]);
}

Test(lifetimes, two_items_of_a_list_swap) {
    freshet_set(left, "items", parsed("[{\"tag\":\"sword\"},{\"tag\":\"shield\"}]"));
    scenario_call(run, swap_items, NULL);
    assert_json(freshet_get(left, "items"),
                "[{\"tag\":\"shield\",\"parts\":[]},{\"tag\":\"sword\",\"parts\":[]}]");
    scenario_stop(run);
}

static void read_after_removing(FreshetServer *server, void *data) {
    (void)data;
    FreshetPlayer bob = freshet_player_named(server, "bob");
    const char *name = freshet_player_name(bob), *account = freshet_player_account(bob);
    FreshetValue input = freshet_input(bob), text = freshet_get(left, "text");
    const Notes *notes = freshet_player_data(bob);
    const uint64_t *entity_data = freshet_entity_data(left);
    freshet_kick(bob, "Bye");
    freshet_remove(left);
    freshet_set(right, "text",
                freshet_string(formatted("%s %.5s %s %g %zu %d", name, account, text.as.string,
                                         freshet_to_point(input).x, notes->count, !*entity_data)));
}

Test(lifetimes, values_outlast_their_player_and_their_entity) {
    guest_hold(scenario_join(run, "bob"), 1, 0);
    scenario_rest(run, MILLIS(100));
    freshet_set(left, "text", freshet_string("loot"));
    scenario_call(run, read_after_removing, NULL);
    assert_json(freshet_get(right, "text"), "\"bob guest loot 1 0 1\"");
    scenario_stop(run);
}

Test(lifetimes, members_go_where_the_game_puts_them) {
    freshet_set(left, "home", parsed("{\"x\":1,\"y\":2}"));
    FreshetValue home = freshet_get(left, "home");
    FreshetValue x = freshet_member(home, "x"), y = freshet_member(home, "y");

    freshet_set(right, "home", FRESHET_STRUCT_OF(y, x));
    assert_json(freshet_get(right, "home"), "{\"x\":2,\"y\":1}");
    freshet_set(right, "home", FRESHET_STRUCT_OF(freshet_named("y", y), freshet_named("x", x)));
    assert_json(freshet_get(right, "home"), "{\"x\":1,\"y\":2}");
    freshet_set(right, "home", FRESHET_STRUCT_OF(home.as.items[1], home.as.items[0]));
    assert_json(freshet_get(right, "home"), "{\"x\":2,\"y\":1}");
    freshet_set(right, "home", parsed("{\"y\":6,\"x\":5}"));
    assert_json(freshet_get(right, "home"), "{\"x\":5,\"y\":6}");
    scenario_stop(run);
}
