#include "shop.h"

#include <criterion/redirect.h>
#include <dirent.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>

TestSuite(kit, .fini = close_shop);

static size_t open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

Test(kit, holds_no_socket_and_leaves_the_programs_own_alone) {
    size_t before = open_descriptors();
    open_shop((FreshetTestOptions){0});
    cr_assert(before && open_descriptors() == before);

    int pair[2];
    char sent = 'x', received = 0;
    cr_assert(!socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
    struct msghdr out = {.msg_iov = &(struct iovec){&sent, 1}, .msg_iovlen = 1};
    struct msghdr in = {.msg_iov = &(struct iovec){&received, 1}, .msg_iovlen = 1};
    cr_assert(sendmsg(pair[0], &out, 0) == 1 && recvmsg(pair[1], &in, MSG_DONTWAIT) == 1);
    cr_assert(received == sent);
    struct timeval now;
    time_t earlier = time(NULL);
    gettimeofday(&now, NULL);
    cr_assert(now.tv_sec >= earlier);
}

Test(kit, without_a_link_one_tick_shows_a_command_to_everybody) {
    open_shop((FreshetTestOptions){0});
    FreshetClient *bob = freshet_test_join(test, "bob", NULL);
    uint64_t tick = freshet_tick(freshet_test_server(test));
    for (int gold = 1; gold <= 20; gold++) {
        freshet_client_send(ann, "earn", freshet_int(1));
        freshet_test_run(test, 1);
        FreshetValue seen = freshet_member(freshet_test_seen(bob, "buyer", 0)->fields, "gold");
        cr_assert(seen.as.integer == gold, "%d", gold);
    }
    cr_assert(freshet_tick(freshet_test_server(test)) == tick + 20);
    cr_assert(freshet_test_seen(bob, "buyer", 1)->owned && !freshet_test_seen(bob, "buyer", 2));
}

static void tell_everybody(FreshetPlayer player) {
    static const char map[20000];
    freshet_send_to_world(freshet_player_world(player), "news", freshet_string("sale"));
    freshet_send_blob(player, "map", map, sizeof map);
    freshet_reject(player, "Not now");
}

Test(kit, settling_delivers_everything_over_a_bad_link) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        open_shop((FreshetTestOptions){seed, .link = {200, 30, 20, 256}});
        FreshetClient *bob = freshet_test_join(test, "bob", NULL);
        counter.on_act = tell_everybody;
        freshet_client_send(ann, "act", freshet_none());
        freshet_client_send(ann, "earn", freshet_int(5));
        freshet_client_hold_json(ann, "{\"x\": 1}");
        freshet_test_settle(test);
        const FreshetEntityState *seen = freshet_test_seen(bob, "buyer", 0);
        cr_assert(seen->confirmed.speed == 100);
        FRESHET_EXPECT_JSON(seen->fields, "{\"gold\": 5, \"hand\": null, \"words\": []}");
        FRESHET_EXPECT_JSON(freshet_test_take(test, bob, FRESHET_EVENT_MESSAGE, "news")->value,
                            "\"sale\"");
        cr_assert(!freshet_test_take(test, bob, FRESHET_EVENT_MESSAGE, "news"));
        cr_assert(freshet_test_take(test, ann, FRESHET_EVENT_BLOB, "map")->value.length == 20000);
        cr_assert(freshet_test_take(test, ann, FRESHET_EVENT_ERROR, NULL));
        close_shop();
    }
}

static uint64_t ticks_for_ten_calls(uint64_t seed) {
    open_shop((FreshetTestOptions){seed, .link = {.rtt_ms = 100, .loss_percent = 20}});
    for (int i = 0; i < 10; i++) freshet_test_call(test, ann, "earn", "1");
    uint64_t tick = freshet_tick(freshet_test_server(test));
    close_shop();
    return tick;
}

Test(kit, the_seed_decides_the_run) {
    uint64_t ticks = ticks_for_ten_calls(1);
    cr_assert(ticks_for_ten_calls(1) == ticks && ticks_for_ten_calls(2) != ticks);
}

Test(kit, joining_returns_for_a_refusal_and_for_a_login_that_waits) {
    open_shop((FreshetTestOptions){0});
    FreshetClient *thief = freshet_test_join(test, "thief", NULL);
    cr_assert_str_eq(freshet_test_take(test, thief, FRESHET_EVENT_REFUSED, "game")->text,
                     "Not you");
    cr_assert(freshet_client_state(freshet_test_join(test, "late", NULL)) == FRESHET_CONNECTED);
    freshet_client_leave(ann);
    freshet_test_settle(test);
    cr_assert(freshet_client_state(ann) == FRESHET_CLOSED && counter.leaves == 1);
}

Test(kit, a_disconnected_player_has_the_grace_time) {
    open_shop((FreshetTestOptions){.grace_seconds = 5});
    FreshetPlayer player = freshet_player_named(freshet_test_server(test), "ann");
    freshet_test_disconnect(test, ann);
    cr_assert(!freshet_player_connected(player));
    freshet_client_send(ann, "earn", freshet_int(2));
    freshet_test_run(test, 4 * 60);
    freshet_test_reconnect(test, ann);
    cr_assert(freshet_player_connected(player));
    FRESHET_EXPECT_JSON(own_field(ann, "gold"), "2");
    freshet_test_disconnect(test, ann);
    freshet_test_run(test, 6 * 60);
    cr_assert(!freshet_player_exists(player));
}

Test(kit, a_stop_saves_everything_and_a_crash_only_what_was_written) {
    open_shop((FreshetTestOptions){0});
    FreshetEntity buyer = freshet_avatar(freshet_player_named(freshet_test_server(test), "ann"));
    freshet_set(buyer, "gold", freshet_int(5));
    freshet_test_stop(test);
    cr_assert(freshet_test_take(test, ann, FRESHET_EVENT_CLOSED, "stopping"));
    freshet_test_restart(test, NULL);
    ann = freshet_test_join(test, "ann", NULL);
    FRESHET_EXPECT_JSON(own_field(ann, "gold"), "5");

    buyer = freshet_avatar(freshet_player_named(freshet_test_server(test), "ann"));
    freshet_set(buyer, "gold", freshet_int(6));
    freshet_test_restart(test, NULL);
    cr_assert(freshet_test_take(test, ann, FRESHET_EVENT_RESET, NULL));
    FRESHET_EXPECT_JSON(own_field(ann, "gold"), "5");
}

static FreshetWorld hold_a_world(void) {
    FreshetWorld table = freshet_world_create(freshet_test_server(test), NULL);
    freshet_move_player(freshet_player_named(table.server, "ann"), table, (FreshetPoint){0});
    cr_assert(freshet_world_hold(table, true));
    return table;
}

Test(kit, a_stop_waits_for_a_held_world_its_time_limit_or_a_second_stop) {
    for (int ending = 0; ending < 3; ending++) {
        open_shop((FreshetTestOptions){.drain_seconds = 5});
        FreshetWorld table = hold_a_world();
        freshet_test_stop(test);
        freshet_test_disconnect(test, ann);
        freshet_test_reconnect(test, ann);
        FRESHET_EXPECT_JSON(freshet_test_call(test, ann, "earn", "1")->value, "1");
        if (ending == 0) freshet_world_destroy(table);
        if (ending == 1) freshet_test_run(test, 5 * 60);
        if (ending == 2) freshet_test_stop(test);
        freshet_test_settle(test);
        cr_assert(freshet_test_take(test, ann, FRESHET_EVENT_CLOSED, "stopping"), "%d", ending);
        close_shop();
    }
}

static void misspell(FreshetPlayer player) {
    freshet_set(freshet_avatar(player), "glod", freshet_int(1));
}

Test(kit, a_misuse_fails_the_test, .exit_code = 1, .init = cr_redirect_stderr) {
    open_shop((FreshetTestOptions){0});
    ask(misspell);
}

Test(kit, a_wrong_value_fails_the_test, .exit_code = 1, .init = cr_redirect_stderr) {
    FRESHET_EXPECT_JSON(freshet_int(1), "2");
}

Test(kit, a_false_condition_fails_the_test, .exit_code = 1, .init = cr_redirect_stderr) {
    FRESHET_EXPECT(counter.acts);
}

Test(kit, a_wait_for_nothing_fails_the_test, .exit_code = 1, .init = cr_redirect_stderr) {
    test = freshet_test_start(&shop, NULL);
    FRESHET_AWAIT(test, counter.acts);
}
