#include "shop.h"

#include <string.h>

TestSuite(answers, .fini = close_shop);

static const FreshetLink BAD_LINK = {.rtt_ms = 150, .jitter_ms = 20, .loss_percent = 25};

static const FreshetEvent *take(FreshetEventType type) {
    return freshet_test_take(test, ann, type, NULL);
}

static const FreshetEvent *await(FreshetEventType type) {
    const FreshetEvent *event;
    FRESHET_AWAIT(test, (event = take(type)));
    return event;
}

static void defer(FreshetPlayer player) {
    counter.deferred = freshet_defer(player);
}

static void call_and_defer(const char *op, uint64_t call) {
    counter.on_act = defer;
    cr_assert(freshet_client_call(ann, op, freshet_none(), call) == FRESHET_OK);
    freshet_test_settle(test);
}

static void refuse(FreshetPlayer player) {
    freshet_reject(player, "Sold out");
}

Test(answers, a_call_ends_in_its_answer_or_its_rejection) {
    open_shop((FreshetTestOptions){0});
    const FreshetEvent *answer = freshet_test_call(test, ann, "earn", "7");
    cr_assert(answer->type == FRESHET_EVENT_ANSWER && !strcmp(answer->name, "earn"));
    FRESHET_EXPECT_JSON(answer->value, "7");
    cr_assert(freshet_test_call(test, ann, "act", NULL)->type == FRESHET_EVENT_ANSWER);

    const FreshetEvent *rejection = ask(refuse);
    assert_failed(rejection, "rejected");
    cr_assert_str_eq(rejection->text, "Sold out");
    assert_failed(freshet_test_call(test, ann, "act", NULL), "rejected");
    assert_failed(ask(NULL), "unanswered");
    cr_assert(!take(FRESHET_EVENT_ERROR) && !take(FRESHET_EVENT_ANSWER));
    cr_assert(freshet_client_call(ann, "act", freshet_none(), 0) == FRESHET_INVALID);
}

/* Each answer is checked in the tick in which it arrives, so state cannot catch up first. */
Test(answers, each_arrives_once_and_after_its_state_through_loss_and_resumes) {
    open_shop((FreshetTestOptions){.seed = 5, .link = BAD_LINK});
    uint64_t sent = 0, answered = 0;
    for (unsigned tick = 0; answered < 150; tick++) {
        cr_assert(tick < 20000, "only %d were answered", (int)answered);
        if (tick % 7 == 0 && sent < 150)
            cr_assert(freshet_client_call(ann, "earn", freshet_int(1), ++sent) == FRESHET_OK);
        if (tick % 131 == 130 && sent < 150) {
            freshet_test_disconnect(test, ann);
            freshet_test_reconnect(test, ann);
        }
        freshet_test_run(test, 1);
        for (const FreshetEvent *answer; (answer = take(FRESHET_EVENT_ANSWER));) {
            cr_assert(answer->call == ++answered && answer->value.as.integer == (int64_t)answered);
            cr_assert(own_field(ann, "gold").as.integer >= (int64_t)answered);
        }
    }
    freshet_test_settle(test);
    cr_assert(!take(FRESHET_EVENT_ANSWER) && !take(FRESHET_EVENT_ERROR));
    FRESHET_EXPECT_JSON(own_field(ann, "gold"), "150");
}

/* Some of these outages swallow an answer whose state the old connection had already confirmed. */
Test(answers, one_that_is_sent_again_waits_for_the_state_of_the_new_connection) {
    const FreshetLink link = {.rtt_ms = 200, .rate_kbit_per_s = 32};
    for (uint32_t ticks = 12; ticks < 48; ticks += 4) {
        open_shop((FreshetTestOptions){.link = link});
        FreshetWorld home = freshet_home(freshet_test_server(test));
        for (int i = 0; i < 50; i++) freshet_spawn(home, "buyer", (FreshetPoint){i, i});
        freshet_test_settle(test);
        freshet_client_call(ann, "earn", freshet_int(3), 1);
        freshet_test_run(test, ticks);
        freshet_test_set_link(test, ann, (FreshetLink){.loss_percent = 100});
        await(FRESHET_EVENT_RECONNECTING);
        freshet_test_set_link(test, ann, link);
        await(FRESHET_EVENT_ANSWER);
        FRESHET_EXPECT_JSON(own_field(ann, "gold"), "3");
        cr_assert(freshet_client_entity_count(ann) == 51);
        close_shop();
    }
}

static void answer_when_durable(FreshetServer *server, const FreshetAnswer *commit) {
    (void)server;
    freshet_answer(commit->player, freshet_int(commit->ok));
}

static void commit(FreshetServer *server, const FreshetAnswer *stock) {
    freshet_store_put(server, "stock", freshet_int(1));
    freshet_commit(server, &(FreshetCallback){answer_when_durable, stock->player});
}

static void read_and_commit(FreshetPlayer player) {
    freshet_store_get(player.server, "stock", &(FreshetCallback){commit, player});
}

static void ignore(FreshetServer *server, const FreshetAnswer *stock) {
    (void)server, (void)stock;
}

static void read_and_forget(FreshetPlayer player) {
    freshet_store_get(player.server, "stock", &(FreshetCallback){ignore, player});
}

static void read_and_refuse(FreshetServer *server, const FreshetAnswer *stock) {
    (void)server;
    refuse(stock->player);
}

static void refuse_after_reading(FreshetPlayer player) {
    freshet_store_get(player.server, "stock", &(FreshetCallback){read_and_refuse, player});
}

Test(answers, a_call_stays_open_for_as_long_as_the_store_works_for_it) {
    open_shop((FreshetTestOptions){0});
    FRESHET_EXPECT_JSON(ask(read_and_commit)->value, "1");
    assert_failed(ask(read_and_forget), "unanswered");
    counter.on_act = refuse_after_reading;
    assert_failed(freshet_test_call(test, ann, "act", NULL), "rejected");
}

Test(answers, a_handle_answers_later_and_only_once) {
    open_shop((FreshetTestOptions){0});
    call_and_defer("ask", 1);
    FreshetCall first = counter.deferred;
    call_and_defer("ask", 2);
    freshet_test_disconnect(test, ann);
    freshet_reject_call(counter.deferred, "No");
    cr_assert(freshet_answer_call(first, freshet_int(9)));
    cr_assert(!freshet_answer_call(first, freshet_int(10)));
    freshet_test_reconnect(test, ann);
    const FreshetEvent *answer = take(FRESHET_EVENT_ANSWER);
    cr_assert(answer->call == 1 && answer->value.as.integer == 9);
    cr_assert(take(FRESHET_EVENT_ERROR)->call == 2);
    cr_assert(!take(FRESHET_EVENT_ANSWER) && !take(FRESHET_EVENT_ERROR));
}

Test(answers, a_command_that_was_only_sent_can_be_rejected_later) {
    open_shop((FreshetTestOptions){0});
    counter.on_act = defer;
    freshet_client_send(ann, "act", freshet_none());
    freshet_test_settle(test);
    freshet_reject_call(counter.deferred, "Too late");
    cr_assert_str_eq(await(FRESHET_EVENT_ERROR)->text, "Too late");
}

Test(answers, a_game_that_never_answers_fails_the_call_after_30_s) {
    open_shop((FreshetTestOptions){0});
    uint64_t began = freshet_tick(freshet_test_server(test));
    assert_failed(ask(defer), "timeout");
    cr_assert((freshet_tick(freshet_test_server(test)) - began) / 60 == 30);
    cr_assert(!freshet_answer_call(counter.deferred, freshet_int(1)));
}

Test(answers, a_player_has_256_open_calls_at_most) {
    open_shop((FreshetTestOptions){0});
    counter.on_act = defer;
    for (uint64_t call = 1; call <= 256; call++)
        FRESHET_AWAIT(test, freshet_client_call(ann, "ask", freshet_none(), call) == FRESHET_OK);
    freshet_test_run(test, 60);
    assert_failed(ask(defer), "limit");
    cr_assert(counter.acts == 256);
    freshet_reject_call(counter.deferred, "No");
    FRESHET_EXPECT_JSON(freshet_test_call(test, ann, "earn", "1")->value, "1");
}

static void answer_with_text(FreshetPlayer player) {
    freshet_answer(player, freshet_string("seven"));
}

Test(answers, a_wrong_answer_and_undone_changes_fail_the_call) {
    open_shop((FreshetTestOptions){.allows_misuse = true});
    assert_failed(ask(answer_with_text), "unanswered");
    assert_failed(freshet_test_call(test, ann, "earn", "1001"), "undone");
    FRESHET_EXPECT_JSON(own_field(ann, "gold"), "0");
}

static void kick(FreshetPlayer player) {
    freshet_kick(player, "Closing time");
}

static void answer_and_kick(FreshetPlayer player) {
    freshet_answer(player, freshet_int(4));
    kick(player);
}

Test(answers, a_call_whose_player_is_gone_fails_unless_it_was_answered) {
    open_shop((FreshetTestOptions){0});
    call_and_defer("ask", 1);
    FRESHET_EXPECT_JSON(ask(answer_and_kick)->value, "4");
    assert_failed(take(FRESHET_EVENT_ERROR), "kicked");
    cr_assert(!freshet_answer_call(counter.deferred, freshet_int(1)));

    ann = freshet_test_join(test, "ann", NULL);
    call_and_defer("ask", 1);
    freshet_test_disconnect(test, ann);
    FRESHET_AWAIT(test, counter.leaves == 2);
    freshet_test_reconnect(test, ann);
    assert_failed(take(FRESHET_EVENT_ERROR), "reset");

    call_and_defer("ask", 2);
    freshet_test_stop(test);
    assert_failed(take(FRESHET_EVENT_ERROR), "stopping");
}

Test(answers, a_client_without_a_server_gives_up_after_a_minute) {
    open_shop((FreshetTestOptions){.client.persistent = true});
    freshet_test_set_link(test, ann, (FreshetLink){.loss_percent = 100});
    freshet_client_call(ann, "earn", freshet_int(1), 1);
    assert_failed(await(FRESHET_EVENT_ERROR), "timeout");
}

Test(answers, a_reloaded_page_gets_no_answer_to_the_old_one) {
    open_shop((FreshetTestOptions){0});
    call_and_defer("ask", 1);
    FreshetCall answered_before = counter.deferred;
    call_and_defer("ask", 2);
    FreshetCall answered_after = counter.deferred;
    freshet_test_disconnect(test, ann);
    freshet_answer_call(answered_before, freshet_int(1));

    FreshetClient *old = ann;
    uint64_t avatar = freshet_client_view(old)->avatar;
    ann = freshet_test_join(test, "ann", NULL);
    cr_assert(counter.resets == 1 && freshet_client_view(ann)->avatar == avatar);
    call_and_defer("ask", 1);
    call_and_defer("ask", 2);
    freshet_answer_call(answered_after, freshet_int(2));
    freshet_test_settle(test);
    cr_assert(!take(FRESHET_EVENT_ANSWER) && !take(FRESHET_EVENT_ERROR));
}

Test(answers, a_reset_fails_the_calls_whose_answers_it_dropped) {
    open_shop((FreshetTestOptions){0});
    call_and_defer("ask", 1);
    freshet_answer_call(counter.deferred, freshet_int(1));
    FreshetPlayer player = freshet_player_named(freshet_test_server(test), "ann");
    freshet_client_call(ann, "ask", freshet_none(), 2);
    static char text[16000];
    memset(text, 'x', sizeof text - 1);
    for (int i = 0; i < 530; i++) freshet_send(player, "news", freshet_string(text));
    await(FRESHET_EVENT_RESET);
    const FreshetEvent *error = take(FRESHET_EVENT_ERROR);
    assert_failed(error, "reset");
    cr_assert(error->call == 1 && !take(FRESHET_EVENT_ERROR));
    freshet_answer_call(counter.deferred, freshet_int(2));
    cr_assert(await(FRESHET_EVENT_ANSWER)->call == 2);
}
