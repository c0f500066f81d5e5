/* Requests on a single server. tests/e2e/store/requests.js has the admin port and a cluster. */
#include "tests/store/collector.h"

#include <string.h>

TestSuite(requests, .init = make_folder, .fini = remove_folder);

static void await_answer(Scenario *run, const char *const *heard) {
    AWAIT(run, *heard, SECONDS(40));
}

static const char *ask(Scenario *run, const char *name, const char *account, int64_t amount) {
    const char *heard = NULL;
    cr_assert(freshet_request(
        run->server,
        &(FreshetRequest){name, account, freshet_int(amount), {hear, .data = &heard}}));
    await_answer(run, &heard);
    return heard;
}

static void note(void *heard, const CallOutcome *outcome) {
    *(const char **)heard =
        outcome->code ? formatted("%s", outcome->code) : json_of(outcome->value);
}

static void post(Scenario *run, RequestOrder order, const char **heard) {
    Failure failure;
    cr_assert(requests_check(&run->host->requests, &order, &failure), "%s", failure.text);
    cr_assert(requests_submit(&run->host->requests, &order, heard ? note : NULL, heard, &failure));
}

static const char *buy(Scenario *run, const char *key, int64_t amount) {
    const char *heard = NULL;
    post(run, (RequestOrder){"grant", "guest:ann", key, freshet_int(amount)}, &heard);
    await_answer(run, &heard);
    return heard;
}

static Scenario *start_with_ann_offline(void) {
    Scenario *run = start_saving(&collector);
    join(run, "ann");
    leave(run, "ann");
    scenario_rest(run, SECONDS(2));
    return run;
}

/* The disk keeps what it has now, whatever the server tries to write as it ends. */
static Scenario *crash(Scenario *run) {
    set_disk_full(true);
    scenario_stop(run);
    set_disk_full(false);
    return start_saving(&collector);
}

static bool count_record(void *count, const char *key, Bytes value, Failure *failure) {
    (void)key, (void)value, (void)failure;
    return ++*(size_t *)count;
}

static size_t record_count(Scenario *run) {
    size_t count = 0;
    cr_assert(
        store_scan(run->server->saves.store, SPACE_REQUESTS, count_record, &count, &(Failure){0}));
    return count;
}

Test(requests, reach_an_account_online_or_offline_and_know_if_it_exists) {
    Scenario *run = start_with_ann_offline();
    assert_text(ask(run, NULL, "guest:ann", 0), "null");
    assert_text(ask(run, NULL, "guest:bob", 0), "no-account");
    assert_text(ask(run, "grant", "guest:bob", 1), "no-account");
    assert_text(ask(run, "grant", "guest:ann", 0), "rejected");
    assert_text(ask(run, "grant", "guest:ann", 3), "3");
    FreshetEntity avatar = freshet_spawn_avatar(join(run, "ann"), "hero", AT(1, 1));
    assert_text(ask(run, "grant", "guest:ann", 4), "7");
    cr_assert_eq(freshet_get(avatar, "gold").as.integer, 7);
    cr_assert_eq(record_count(run), 0);

    cr_assert_not(freshet_request(run->server, &(FreshetRequest){"grant", "ann", freshet_int(1)}));
    assert_contains(scenario_take_misuse(run), "an account is token:");
    cr_assert_not(freshet_request(run->server, &(FreshetRequest){"grant", "guest:ann"}));
    assert_contains(scenario_take_misuse(run), "grant");
    scenario_stop(run);
}

Test(requests, none_is_lost_to_a_login_or_a_logout_at_the_same_time) {
    Scenario *run = start_with_ann_offline();
    for (int round = 0; round < 20; round++) {
        Guest *ann =
            scenario_add(run, &(FreshetClientOptions){.name = "ann", .secret = "ann-secret"});
        for (int i = 0; i < 4; i++) {
            freshet_request(run->server, &(FreshetRequest){"grant", "guest:ann", freshet_int(1)});
            scenario_rest(run, MILLIS(round));
            if (i == 2) {
                AWAIT(run, guest_is_playing(ann), SECONDS(5));
                leave(run, "ann");
            }
        }
        guest_quit(ann);
    }
    scenario_rest(run, SECONDS(1));
    cr_assert_eq(number_of(join(run, "ann"), "gems"), 80);
    scenario_stop(run);
}

static int64_t logins, tips, reads_begun, reads_ended;

static void count_and_refuse(FreshetPlayer player) {
    freshet_store_put(player.server, "logins", freshet_int(++logins));
    freshet_refuse(player, "Closed");
}

static void check_logins(FreshetServer *server, const FreshetAnswer *stored) {
    (void)server;
    cr_assert_eq(stored->value.as.integer, logins);
    reads_ended++;
}

static void tip(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    cr_assert(*freshet_player_account(player));
    add(player, "gold", 1);
}

static bool read_again(Scenario *run) {
    reads_begun += freshet_store_get(run->server, "logins", &(FreshetCallback){check_logins});
    return false;
}

static bool tip_again(Scenario *run) {
    tips += freshet_request(run->server, &(FreshetRequest){"tip", "guest:ann"});
    return false;
}

/* Something is asked at every step, so some answer comes right behind the login's last read. */
static void refuse_ann_during(bool (*ask_again)(Scenario *run)) {
    FreshetGame closed = collector;
    closed.on_login = count_and_refuse;
    closed.requests = FRESHET_COMMANDS({"tip", .run = tip});
    scenario_stop(start_with_ann_offline());
    Scenario *run = start_saving(&closed);
    scenario_add(run, &(FreshetClientOptions){.name = "ann", .secret = "ann-secret"});
    AWAIT(run, logins || ask_again(run), SECONDS(5));
    scenario_rest(run, SECONDS(1));
    scenario_stop(run);
}

Test(requests, none_gets_a_player_whose_login_has_just_been_refused) {
    refuse_ann_during(tip_again);
    Scenario *run = start_saving(&collector);
    cr_assert(tips && number_of(join(run, "ann"), "gold") == tips);
    scenario_stop(run);
}

Test(requests, a_get_has_what_the_login_just_ahead_of_it_has_put) {
    refuse_ann_during(read_again);
    cr_assert(reads_begun && reads_ended == reads_begun);
}

static void give_ten(FreshetServer *server, void *heard) {
    freshet_request(
        server, &(FreshetRequest){"grant", "guest:ann", freshet_int(10), {hear, .data = heard}});
    add(freshet_player_named(server, "bob"), "gold", -10);
    if (!number_of(freshet_player_named(server, "bob"), "gems"))
        freshet_store_put(server, "", freshet_none());
}

Test(requests, one_is_undone_with_its_callback_and_otherwise_outlasts_a_crash) {
    Scenario *run = start_with_ann_offline();
    FreshetPlayer bob = join(run, "bob");
    const char *undone = NULL, *interrupted = NULL;
    scenario_call(run, give_ten, &undone);
    await_answer(run, &undone);
    assert_text(undone, "undone");
    scenario_take_misuse(run);

    add(bob, "gems", 1);
    give_ten(run->server, &interrupted);
    store_write(run->server->saves.store, scenario_now(run));
    cr_assert_eq(record_count(run), 1);
    run = crash(run);
    assert_text(interrupted, "pending");
    scenario_rest(run, SECONDS(25));
    cr_assert_eq(number_of(join(run, "ann"), "gold"), 10);
    cr_assert_eq(number_of(join(run, "bob"), "gold"), -10);
    scenario_stop(run);
}

Test(requests, a_queued_one_that_cannot_be_made_waits_until_it_can) {
    Scenario *run = start_with_ann_offline();
    assert_text(ask(run, "grant", "guest:ann", 99), "99");
    assert_text(ask(run, "grant", "guest:ann", 5), "pending");
    scenario_take_misuse(run);
    assert_text(ask(run, "grant", "guest:ann", -50), "49");
    scenario_rest(run, SECONDS(25));
    FreshetPlayer ann = join(run, "ann");
    cr_assert(number_of(ann, "gems") == 54 && number_of(ann, "gold") == 54);
    scenario_stop(run);
}

static void grant_or_give_up(FreshetPlayer player, FreshetValue amount) {
    FreshetValue gems = freshet_int(number_of(player, "gems") + amount.as.integer);
    if (freshet_player_set(player, "gems", gems)) freshet_answer(player, gems);
}

static void ignore(FreshetServer *server, const FreshetAnswer *commit) {
    (void)server, (void)commit;
}

static void grant_and_commit(FreshetPlayer player, FreshetValue amount) {
    add(player, "gems", amount.as.integer);
    freshet_commit(player.server, &(FreshetCallback){ignore});
}

Test(requests, one_that_is_refused_a_change_and_says_nothing_runs_again) {
    FreshetGame quiet = collector;
    quiet.requests =
        FRESHET_COMMANDS({"grant", {.type = FRESHET_INT}, grant_or_give_up, {.type = FRESHET_INT}},
                         {"save", {.type = FRESHET_INT}, grant_and_commit});
    Scenario *run = start_saving(&quiet);
    FreshetPlayer ann = join(run, "ann");
    add(ann, "gems", 100);
    cr_expect_str_eq(ask(run, "grant", "guest:ann", 1), "pending");
    cr_expect_str_eq(ask(run, "save", "guest:ann", 2), "pending");
    cr_expect_str_eq(buy(run, "order", 4), "undone");
    scenario_take_misuse(run);
    add(ann, "gems", -100);
    assert_text(buy(run, "order", 4), "4");
    scenario_rest(run, SECONDS(11));
    cr_assert_eq(number_of(ann, "gems"), 7);
    scenario_stop(run);
}

static Micros today = SECONDS(1800000000);

static Micros read_today(void) {
    return today;
}

Test(requests, a_key_has_one_effect_for_thirty_days) {
    Scenario *run = start_with_ann_offline();
    run->host->accounts.wall_clock = read_today;
    const char *heard[4] = {0};
    for (int i = 0; i < 4; i++)
        post(run, (RequestOrder){"grant", "guest:ann", "order", freshet_int(5)}, &heard[i]);
    AWAIT(run, heard[3], SECONDS(1));
    for (int i = 0; i < 4; i++) assert_text(heard[i], "5");

    run = crash(run);
    run->host->accounts.wall_clock = read_today;
    today += SECONDS(29 * 24 * 3600);
    scenario_rest(run, SECONDS(11));
    assert_text(buy(run, "order", 5), "5");
    assert_text(buy(run, "order", 6), "key-reused");
    assert_text(buy(run, "other", 96), "undone");
    scenario_take_misuse(run);
    assert_text(buy(run, "other", 1), "6");

    today += SECONDS(2 * 24 * 3600);
    scenario_rest(run, SECONDS(11));
    cr_assert_eq(record_count(run), 1);
    scenario_stop(run);
}

Test(requests, nobody_is_answered_before_the_disk_has_it) {
    Scenario *run = start_with_ann_offline();
    set_disk_full(true);
    assert_text(buy(run, "order", 5), "pending");
    set_disk_full(false);
    assert_text(buy(run, "order", 5), "5");
    run = crash(run);
    cr_assert_eq(number_of(join(run, "ann"), "gems"), 5);
    scenario_stop(run);
}

Test(requests, one_that_has_had_its_effect_and_no_answer_does_not_run_again) {
    Scenario *run = start_with_ann_offline();
    RequestOrder order = {"dawdle", "guest:ann", "order"};
    post(run, order, NULL);
    scenario_rest(run, SECONDS(2));
    run = crash(run);
    const char *heard = NULL;
    post(run, order, &heard);
    await_answer(run, &heard);
    assert_text(heard, "unanswered");
    cr_assert_eq(number_of(join(run, "ann"), "gems"), 1);
    scenario_stop(run);
}

static void list_matches(FreshetServer *server, const FreshetAnswer *answer) {
    (void)answer;
    cr_assert_eq(freshet_matches(server, NULL, &(FreshetMatch){0}, 1), 0);
    reads_ended++;
}

static void ask_at_the_end(FreshetWorld world) {
    freshet_request(world.server,
                    &(FreshetRequest){"grant", "guest:ann", freshet_int(1), {list_matches}});
}

Test(requests, one_made_as_the_last_world_ends_is_told_and_waits_for_the_next_server) {
    FreshetGame ending = collector;
    ending.on_world_end = ask_at_the_end;
    Scenario *run = start_saving(&ending);
    join(run, "ann");
    scenario_stop(run);
    cr_assert_eq(reads_ended, 1);
    run = start_saving(&collector);
    scenario_rest(run, SECONDS(1));
    cr_assert_eq(number_of(join(run, "ann"), "gems"), 1);
    scenario_stop(run);
}

Test(requests, any_bytes_decode_safely) {
    Random random = {7};
    Buffer bytes = {0};
    Decoder decoder = {0};
    size_t sound = 0;
    for (int i = 0; i < 2000; i++) {
        RequestRecord record = {i & 1, "grant", "guest:ann", .outcome = {"rejected", "No"}};
        request_record_encode(&bytes, &record);
        bytes.data[random_below(&random, (uint32_t)bytes.size)] = (uint8_t)random_next(&random);
        if (!request_record_decode(&decoder, buffer_bytes(&bytes), &record)) continue;
        sound++;
        cr_assert(record.has_run ? !record.outcome.code || record.outcome.text
                                 : record.name || record.account);
    }
    cr_assert(sound > 100 && sound < 2000);
    buffer_free(&bytes);
    decoder_free(&decoder);
}
