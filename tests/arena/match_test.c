#include "tests/arena/stage.h"

#include "bench/bots/bot.h"
#include "tests/store/folder.h"

static Guest *knock(Scenario *run, const char *name, const char *code) {
    Guest *guest = scenario_add(
        run,
        &(FreshetClientOptions){.name = name, .join_json = formatted("{\"match\":\"%s\"}", code)});
    AWAIT(run, guest_is_playing(guest) || guest_count(guest, FRESHET_EVENT_REFUSED), SECONDS(5));
    return guest;
}

static const char *code_of(const Guest *guest) {
    return freshet_seat(guest_player(guest)).code;
}

Test(match, players_meet_only_those_with_the_same_code) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = knock(run, "ann", "Red"), *bob = knock(run, "bob", "rED");
    Guest *cat = knock(run, "cat", "blue");
    Guest *all[] = {ann, bob, cat};
    for (size_t i = 0; i < COUNT_OF(all); i++) put(all[i], AT(100, 100));
    guest_send(ann, "say", "\"hello\"");
    scenario_rest(run, SECONDS(1));

    cr_assert(guest_sees(bob, guest_avatar(ann)) && !guest_sees(cat, guest_avatar(ann)));
    assert_json(last_heard(bob, "say"), "{\"from\":\"ann\",\"text\":\"hello\"}");
    assert_json(last_heard(cat, "say"), "null");
    assert_text(guest_field(bob, match_of(bob)->scoreboard, "match").as.string, "red");
    assert_json(guest_field(cat, match_of(cat)->scoreboard, "rows"),
                "[{\"name\":\"cat\",\"kills\":0,\"deaths\":0}]");
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        FreshetValue blob = last_heard(all[i], "map");
        assert_int(blob.length, sizeof(Map));
        cr_assert(!memcmp(blob.as.bytes, &match_of(all[i])->map, sizeof(Map)));
    }
    cr_assert(memcmp(&match_of(ann)->map, &match_of(cat)->map, sizeof(Map)) != 0);
    stage_stop(run);
}

Test(match, a_bad_code_and_a_full_match_are_refused_with_a_reason) {
    Scenario *run = stage_start("lan", 1);
    arena_settings.match_size = 1;
    knock(run, "ann", "red");
    assert_contains(guest_await(knock(run, "bob", "red"), FRESHET_EVENT_REFUSED).text, "full");
    assert_contains(guest_await(knock(run, "cat", "é!"), FRESHET_EVENT_REFUSED).text, "letters");
    assert_contains(guest_await(knock(run, "dan", repeated("x", 17)), FRESHET_EVENT_REFUSED).text,
                    "up to 16");
    assert_contains(guest_await(knock(run, "eve", "r d"), FRESHET_EVENT_REFUSED).text, "letters");
    assert_text(guest_await(knock(run, "fay", repeated("x", 65)), FRESHET_EVENT_REFUSED).name,
                "args");
    assert_int(freshet_world_count(run->server), 2);
    stage_stop(run);
}

Test(match, spaces_around_a_code_do_not_count) {
    Scenario *run = stage_start("lan", 1);
    const char *longest = repeated("x", FRESHET_CODE_BYTES_MAX);
    assert_text(code_of(knock(run, "ann", "red ")), "red");
    assert_text(code_of(knock(run, "bob", formatted("\\t%s\\r\\n", longest))), longest);
    assert_text(code_of(knock(run, "cat", "  ")), "open-1");
    stage_stop(run);
}

Test(match, without_a_code_open_matches_fill_one_by_one_and_end_when_empty) {
    Scenario *run = stage_start("lan", 1);
    arena_settings.match_size = 2;
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    Guest *cat = scenario_join(run, "cat");
    assert_text(code_of(bob), "open-1");
    assert_text(code_of(cat), "open-2");

    FreshetWorld first = world_of(ann);
    freshet_client_leave(ann->client);
    AWAIT(run, guest_field(bob, match_of(bob)->scoreboard, "rows").length == 1, SECONDS(1));
    freshet_client_leave(bob->client);
    AWAIT(run, !freshet_world_exists(first), SECONDS(1));
    assert_int(freshet_world_count(run->server), 2);
    stage_stop(run);
}

Test(match, a_stop_waits_for_a_round_that_has_a_score_and_for_its_result) {
    Scenario *run = stage_start("lan", 1);
    arena_settings.kills_to_win = 2;
    Guest *ann = knock(run, "ann", "red"), *bob = knock(run, "bob", "red");
    knock(run, "cat", "blue");
    scoreboard_count_kill(guest_player(ann), guest_player(bob));
    host_drain(run->host);
    scenario_rest(run, SECONDS(10));
    scoreboard_count_kill(guest_player(ann), guest_player(bob));
    scenario_rest(run, MILLIS(RESULT_MS - 100));
    cr_assert(!host_may_stop(run->host));
    AWAIT(run, host_may_stop(run->host), SECONDS(1));
    stage_stop(run);
}

static const char *name_in(FreshetValue rows, size_t index) {
    return freshet_member(rows.as.items[index], "name").as.string;
}

Test(match, a_full_scoreboard_tells_the_longest_names_apart) {
    Scenario *run = stage_start("lan", 1);
    arena_settings.match_size = MATCH_SIZE_MAX;
    Guest *last = NULL;
    for (int i = 0; i < MATCH_SIZE_MAX; i++)
        last = scenario_join(run, formatted("%s%02d%s", repeated("🌊", 15), i, repeated("🌊", 15)));
    scenario_rest(run, SECONDS(2));
    FreshetValue rows = guest_field(last, match_of(last)->scoreboard, "rows");
    assert_int(rows.length, MATCH_SIZE_MAX);
    assert_text(name_in(rows, 0), "🌊🌊🌊🌊🌊…🌊🌊");
    assert_text(name_in(rows, 1), "🌊🌊🌊🌊…🌊🌊 (2)");
    for (size_t i = 0; i < rows.length; i++)
        for (size_t j = 0; j < i; j++) cr_assert(strcmp(name_in(rows, i), name_in(rows, j)) != 0);
    assert_text(last_heard(last, "row").as.string, name_in(rows, MATCH_SIZE_MAX - 1));
    stage_stop(run);
}

static Guest *come_back(Scenario *run, Guest *guest, const char *secret) {
    FreshetPlayer player = guest_player(guest);
    freshet_client_leave(guest->client);
    AWAIT(run, !freshet_player_exists(player), SECONDS(1));
    scenario_rest(run, SECONDS(12));
    guest = scenario_join_with(run, &(FreshetClientOptions){.name = "ann", .secret = secret});
    scenario_rest(run, SECONDS(1));
    return guest;
}

/* A guest keeps an account only on a server that saves, as one with no flags does. */
Test(match, a_score_waits_for_its_player_and_for_nobody_else, .init = make_folder,
     .fini = remove_folder) {
    arena_settings.drones = 0;
    Scenario *run =
        scenario_start(&(ScenarioOptions){.game = &arena_game, .host.data_path = folder});
    const char *secret = repeated("s", 32);
    Guest *bob = scenario_join(run, "bob"), *ann = scenario_join(run, "ann");
    scoreboard_count_kill(guest_player(bob), guest_player(ann));
    ann = come_back(run, ann, secret);
    assert_json(last_heard(ann, "joined"), "{\"score_kept\":false}");

    scoreboard_count_kill(guest_player(ann), guest_player(bob));
    ann = come_back(run, ann, secret);
    assert_json(last_heard(ann, "joined"), "{\"score_kept\":true}");
    assert_json(guest_field(ann, match_of(ann)->scoreboard, "rows").as.items[1],
                "{\"name\":\"ann\",\"kills\":1,\"deaths\":0}");
    stage_stop(run);
}

static void run_bot(Station *station, Micros now) {
    bot_update(station->data, now);
}

Test(match, stock_bots_fight_without_misuse_or_entering_a_wall) {
    Scenario *run = stage_start("mobile", 1);
    arena_settings.drones = 12;
    Guest *watcher = scenario_join(run, "watcher");
    const uint32_t bot_count = 10;
    Bot *bots = allocate(bot_count, sizeof *bots);
    for (uint32_t i = 0; i < bot_count; i++) {
        Station *station = scenario_add_station(run, &(FreshetClientOptions){0});
        bots[i] = bot_create(station->client,
                             &(BotOptions){.workload = workload_named("crowd"), .index = i});
        station->run = run_bot;
        station->data = &bots[i];
    }
    FreshetWorld world = world_of(watcher);
    for (int step = 0; step < 400; step++) {
        scenario_rest(run, MILLIS(100));
        for (size_t i = 0; i < freshet_player_count(world); i++) {
            FreshetEntity avatar = freshet_avatar(freshet_player_at(world, i));
            if (avatar.id && map_tile_at(match_map(world), freshet_position(avatar)) == TILE_WALL)
                cr_assert_fail("a fighter is in a wall");
        }
    }
    assert_int(freshet_player_count(world), bot_count + 1);
    cr_assert(last_heard(watcher, "kill").type && last_heard(watcher, "beam").type);
    stage_stop(run);
    free(bots);
}
