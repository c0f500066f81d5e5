/* Events, rejections and changes of world reach a player once, in the order that the game made
 * them, whatever becomes of the connection. */
#include "tests/helpers/raw.h"

static Scenario *run;
static Buffer story;

static void tell(Guest *guest, const FreshetEvent *event) {
    (void)guest;
    if (event->type == FRESHET_EVENT_MESSAGE)
        buffer_printf(&story, "%d ", (int)event->value.as.integer);
    if (event->type == FRESHET_EVENT_ERROR) buffer_printf(&story, "%s ", event->text);
    if (event->type == FRESHET_EVENT_WORLD) buffer_append_text(&story, "world ");
}

static void note_reject_and_move(FreshetPlayer player) {
    freshet_send(player, "noted", freshet_int(1));
    freshet_reject(player, "no");
    freshet_send(player, "landed", freshet_int(2));
    freshet_move_player(player, freshet_world_create(player.server, NULL), AT(5, 5));
    freshet_send(player, "noted", freshet_int(3));
}

static Guest *act(uint64_t seed, double loss_percent) {
    run = scenario_start(
        &(ScenarioOptions){.seed = seed, .link = {.rtt_ms = 60, .loss_percent = loss_percent}});
    scenario_on_act(run, note_reject_and_move);
    Guest *bob = scenario_join(run, "bob");
    bob->on_event = tell;
    story.size = 0;
    guest_send(bob, "act", "null");
    return bob;
}

Test(order, holds_through_loss) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        act(seed, 25);
        scenario_rest(run, SECONDS(3));
        assert_text(buffer_text(&story), "1 no 2 world 3 ");
        scenario_stop(run);
    }
}

Test(order, holds_across_a_resume) {
    Guest *bob = act(0, 0);
    guest_cut(bob, LINK_DOWN);
    guest_await(bob, FRESHET_EVENT_RECONNECTING);
    scenario_heal(run);
    scenario_rest(run, SECONDS(5));
    assert_text(buffer_text(&story), "world 1 no 2 world 3 "); /* A resume shows the world anew. */
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    assert_views_match(run);
    scenario_stop(run);
}

Test(order, a_rejection_that_has_arrived_is_not_repeated_by_a_resume) {
    Guest *bob = act(0, 0);
    scenario_rest(run, SECONDS(1));
    freshet_reject(guest_player(bob), "last");
    scenario_rest(run, SECONDS(1));
    guest_black_out(bob, SECONDS(12));
    AWAIT(run, guest_count(bob, FRESHET_EVENT_WELCOME) == 2, SECONDS(20));
    scenario_rest(run, SECONDS(1));
    assert_text(buffer_text(&story), "1 no 2 world 3 last world ");
    scenario_stop(run);
}

static void reject_answer(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    freshet_reject(answer->player, "sold out");
}

static void ask_store(FreshetPlayer player) {
    freshet_store_get(player.server, "stock",
                      &(FreshetCallback){.run = reject_answer, .player = player});
}

Test(order, a_late_rejection_names_its_own_command_or_none) {
    run = scenario_start(&(ScenarioOptions){0});
    scenario_on_act(run, ask_store);
    Raw *raw = raw_join(run, "eve");
    raw_send(raw, MESSAGE_COMMAND, "[\"act\"]");
    raw_send(raw, MESSAGE_COMMAND, "[\"walk\",[5,5]]");
    assert_text(raw_replies(raw), "error[1,\"sold out\",1]\n");
    freshet_reject(freshet_player_named(run->server, "eve"), "too late");
    assert_text(raw_replies(raw), "error[0,\"too late\",2]\n");
    raw_free(raw);
    scenario_stop(run);
}
