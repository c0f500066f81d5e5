#include "protocol/values/value.h"
#include "server/store/sqlite/sql.h"
#include "tests/store/bank.h"

TestSuite(saving, .init = make_folder, .fini = remove_folder);

static int64_t gold(FreshetEntity entity) {
    return freshet_get(entity, "gold").as.integer;
}

static void give(FreshetEntity from, FreshetEntity to, int64_t amount) {
    freshet_set(from, "gold", freshet_int(gold(from) - amount));
    freshet_set(to, "gold", freshet_int(gold(to) + amount));
}

/* What a server would find if this one were killed now. It lasts until the next call. */
static AccountRecord on_disk(Scenario *run, const char *name) {
    sqlite3 *db;
    sqlite3_stmt *query;
    sqlite3_open(in_folder("freshet.db"), &db);
    sqlite3_prepare_v2(db, "SELECT value FROM records WHERE key = 'guest:' || ?1", -1, &query,
                       NULL);
    sqlite3_bind_text(query, 1, name, -1, SQLITE_STATIC);
    cr_assert(sqlite3_step(query) == SQLITE_ROW, "%s is not saved", name);
    size_t size = sqlite3_column_bytes(query, 0);
    Bytes bytes = {(uint8_t *)arena_copy(&run->arena, sqlite3_column_blob(query, 0), size), size};
    sqlite3_finalize(query);
    sqlite3_close(db);
    AccountRecord record;
    cr_assert(account_record_decode(&run->host->sim.saves.game_decoder, bytes, &record));
    return record;
}

static int64_t gold_on_disk(Scenario *run, const char *name) {
    return value_find(on_disk(run, name).fields, "gold").as.integer;
}

typedef struct Outcome {
    int calls;
    bool ok;
    FreshetType type;
} Outcome;

static void note(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    Outcome *outcome = answer->data;
    cr_assert(answer->key && answer->code && answer->text);
    *outcome = (Outcome){outcome->calls + 1, answer->ok, answer->value.type};
}

#define NOTING(outcome) (&(FreshetCallback){.run = note, .data = (outcome)})

Test(saving, a_clean_stop_keeps_saved_fields_and_the_position_and_nothing_else) {
    Scenario *run = start_saving(&bank);
    FreshetEntity bob = enter(run, "bob");
    assert_json(freshet_saved(freshet_owner(bob), "gold"), "null");
    freshet_set(bob, "gold", freshet_int(7));
    freshet_set(bob, "mood", freshet_int(1));
    freshet_teleport(bob, AT(40.5, 50));
    scenario_stop(run);

    run = start_saving(&bank);
    bob = enter(run, "bob");
    assert_int(gold(bob), 7);
    assert_json(freshet_saved(freshet_owner(bob), "gold"), "7");
    assert_json(freshet_get(bob, "mood"), "0");
    assert_at(freshet_position(bob), 40.5, 50);
    scenario_stop(run);
}

Test(saving, a_position_outlasts_a_change_of_the_games_axes_origin_and_resolution) {
    FreshetGame deep = bank;
    deep.axes = 3;
    deep.resolution = 64;
    deep.world_origin = AT(-50, -50, -50);
    Scenario *run = start_saving(&bank);
    freshet_teleport(enter(run, "bob"), AT(40.5, 50));
    scenario_stop(run);

    run = start_saving(&deep);
    FreshetEntity bob = enter(run, "bob");
    assert_at(freshet_position(bob), 40.5, 50, 0);
    freshet_teleport(bob, AT(-1.015625, 7, -3.5));
    scenario_stop(run);

    run = start_saving(&deep);
    assert_at(freshet_position(enter(run, "bob")), -1.015625, 7, -3.5);
    scenario_stop(run);

    run = start_saving(&bank);
    assert_at(freshet_position(enter(run, "bob")), 0, 7, 0);
    scenario_stop(run);
}

Test(saving, a_respawn_keeps_the_fields_and_another_world_leaves_no_position) {
    Scenario *run = start_saving(&bank);
    FreshetEntity bob = enter(run, "bob");
    FreshetPlayer player = freshet_owner(bob);
    freshet_set(bob, "gold", freshet_int(7));
    freshet_remove(bob);
    bob = freshet_spawn_avatar(player, "hero", AT(5, 5));
    assert_int(gold(bob), 7);
    assert_at(freshet_position(bob), 5, 5);
    scenario_rest(run, SECONDS(2));
    freshet_move_player(player, freshet_world_create(run->server, NULL), AT(900, 900));
    leave(run, "bob");
    assert_at(freshet_position(enter(run, "bob")), 5, 5);
    scenario_stop(run);
}

Test(saving, a_crash_would_lose_a_second_of_fields_and_three_of_position) {
    Scenario *run = start_saving(&bank);
    FreshetEntity bob = enter(run, "bob");
    freshet_walk_to(bob, AT(8000, 100), 100);
    for (int i = 1; i < 12; i++) {
        freshet_set(bob, "gold", freshet_int(i));
        scenario_rest(run, MILLIS(1050));
        assert_int(gold_on_disk(run, "bob"), i);
        double saved_x = i > 3 ? freshet_to_point(on_disk(run, "bob").position).x : 100;
        assert_between(freshet_position(bob).x - saved_x, 0, i > 3 ? 305 : 320);
    }
    scenario_stop(run);
}

Test(saving, the_disk_never_holds_half_a_trade) {
    const char *names[] = {"ann", "bob", "cy"};
    Scenario *run = start_saving(&bank);
    for (size_t i = 0; i < 3; i++) freshet_set(enter(run, names[i]), "gold", freshet_int(100));
    scenario_rest(run, SECONDS(2));
    for (int step = 0; step < 150; step++) {
        const char *from = names[random_below(&run->random, 3)];
        const char *to = names[random_below(&run->random, 3)];
        if (!avatar_of(run, from).id) enter(run, from);
        if (avatar_of(run, to).id) give(avatar_of(run, from), avatar_of(run, to), step);
        if (random_chance(&run->random, 0.2)) leave(run, to);
        if (random_chance(&run->random, 0.3)) freshet_commit(run->server, NULL);
        scenario_rest(run, MILLIS(random_below(&run->random, 100)));
        int64_t total = 0;
        for (size_t i = 0; i < 3; i++) total += gold_on_disk(run, names[i]);
        assert_int(total, 300);
    }
    scenario_stop(run);
}

Test(saving, play_and_logins_go_on_while_the_disk_is_full) {
    Scenario *run = start_saving(&bank);
    FreshetEntity ann = enter(run, "ann"), bob = enter(run, "bob");
    Outcome commit = {0};
    scenario_rest(run, SECONDS(2));
    set_disk_full(true);
    give(ann, bob, 5);
    freshet_commit(run->server, NOTING(&commit));
    leave(run, "ann");
    scenario_rest(run, SECONDS(3));
    int64_t after_return = gold(enter(run, "ann"));
    set_disk_full(false);
    cr_assert(after_return == -5 && !commit.calls && !gold_on_disk(run, "bob"));
    AWAIT(run, commit.ok, MILLIS(1100));
    assert_int(gold_on_disk(run, "ann"), -5);
    assert_int(gold_on_disk(run, "bob"), 5);
    scenario_stop(run);
}

static FreshetEntity enter_release(Scenario **run, const FreshetField *fields) {
    static FreshetKind kinds[2];
    static FreshetGame game;
    if (*run) scenario_stop(*run);
    kinds[0] = (FreshetKind){.name = "hero", .fields = fields};
    game = (FreshetGame){.id = "bank", .kinds = kinds, .on_join = bank_join};
    *run = start_saving(&game);
    return enter(*run, "bob");
}

Test(saving, a_release_with_other_fields_fits_old_saves_and_erases_nothing) {
    const char *bag = "[{\"item\":\"caf\xC3\xA9\",\"count\":2},{\"item\":\"rope\",\"count\":3}]";
    Scenario *run = NULL;
    FreshetEntity bob = enter_release(&run, hero);
    freshet_set(bob, "gold", freshet_int(500));
    freshet_set(bob, "bag", parsed(bag));

    const FreshetField *small = FRESHET_FIELDS({.name = "worn", .type = FRESHET_BOOL},
                                               {"item", FRESHET_STRING, .max_length = 4});
    const FreshetField *changed =
        FRESHET_FIELDS({"bag", FRESHET_LIST, .max_length = 1, .members = small, .saved = true},
                       {"gold", FRESHET_NUMBER, .max = 99.5, .saved = true});
    bob = enter_release(&run, changed);
    assert_json(freshet_get(bob, "gold"), "99.5");
    assert_json(freshet_get(bob, "bag"), "[{\"worn\":false,\"item\":\"caf\"}]");

    const FreshetField *other = FRESHET_FIELDS({"gold", FRESHET_STRING, .saved = true},
                                               {"fame", FRESHET_INT, .saved = true});
    bob = enter_release(&run, other);
    assert_json(freshet_get(bob, "gold"), "\"\"");
    assert_json(freshet_saved(freshet_owner(bob), "bag"), bag);
    freshet_set(bob, "fame", freshet_int(1));

    bob = enter_release(&run, hero);
    assert_int(gold(bob), 500);
    assert_json(freshet_get(bob, "bag"), bag);
    scenario_stop(run);
}

static void add_one(FreshetServer *server, const FreshetAnswer *answer) {
    *(int64_t *)answer->data = answer->value.as.integer + 1;
    freshet_store_put(server, answer->key, freshet_int(answer->value.as.integer + 1));
}

Test(saving, overlapping_updates_of_a_key_lose_nothing_even_at_a_stop) {
    int64_t count = 0;
    for (int start = 1; start <= 2; start++) {
        Scenario *run = start_saving(&bank);
        for (int i = 0; i < 10; i++)
            freshet_store_get(run->server, "n", &(FreshetCallback){.run = add_one, .data = &count});
        scenario_stop(run);
        assert_int(count, 10 * start);
    }
}

Test(saving, without_a_folder_keys_work_and_nothing_is_called_durable) {
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &bank});
    Outcome commit = {0}, read = {0};
    freshet_store_put(run->server, "whole", freshet_number(2));
    freshet_commit(run->server, NOTING(&commit));
    AWAIT(run, commit.calls, MILLIS(50));
    freshet_store_get(run->server, "whole", NOTING(&read));
    AWAIT(run, read.calls, MILLIS(50));
    cr_assert(!commit.ok && read.ok && read.type == FRESHET_NUMBER);
    scenario_stop(run);
}

Test(saving, what_could_not_be_read_back_is_misuse) {
    Scenario *run = start_saving(&bank);
    const FreshetValue bad[] = {freshet_reference(1), freshet_string("\xff"),
                                FRESHET_STRUCT_OF(freshet_int(1)),
                                freshet_string(repeated("x", 1 << 20))};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        cr_assert_not(freshet_store_put(run->server, "key", bad[i]));
        assert_contains(scenario_take_misuse(run), "freshet_store_put: key: ");
    }
    cr_assert_not(freshet_store_put(run->server, "", freshet_int(1)));
    cr_assert_not(freshet_store_get(run->server, "key", NULL));
    scenario_stop(run);

    Failure failure;
    const FreshetKind *kinds = FRESHET_KINDS(
        {.name = "hero", .fields = FRESHET_FIELDS({"pet", FRESHET_ENTITY, .saved = true})});
    cr_assert_null(schema_create(&(FreshetSchema){.id = "bank", .kinds = kinds}, &failure));
    assert_contains(failure.text, "cannot be saved");
}
