/* Bursts, cuts and slow links: what waits for a player arrives, or else the player is reset. */
#include "tests/helpers/scenario.h"

#include <stdio.h>

enum {
    LINE_BYTES = 1000,
    LINES_PAST_THE_BOUND = BACKLOG_BYTES_PER_PLAYER_MAX / LINE_BYTES
};

static int refills, lines_per_refill;

static void send_lines(FreshetPlayer player, int first, int count) {
    char text[LINE_BYTES + 1];
    for (int i = first; i < first + count; i++) {
        snprintf(text, sizeof text, "%-*d", LINE_BYTES, i);
        freshet_send(player, "said", freshet_string(text));
    }
}

static void refill(FreshetPlayer player) {
    refills++;
    send_lines(player, 0, lines_per_refill);
}

static Scenario *start(ScenarioOptions options) {
    static FreshetGame game;
    game = sandbox;
    game.on_reset = refill;
    options.game = &game;
    return scenario_start(&options);
}

/* Returns the first number, after demanding that all the lines up to `last` follow it. */
static int await_lines_through(Guest *guest, int last) {
    int first = -1, next = -1;
    size_t read = 0;
    for (Micros deadline = scenario_now(guest->run) + SECONDS(120); next <= last;) {
        scenario_step_before(guest->run, deadline, PLACE(next > last));
        for (; read < guest->heard.count; read++) {
            const Heard *heard = &guest->heard.items[read];
            if (heard->type == FRESHET_EVENT_RESET) first = next = -1;
            if (heard->type != FRESHET_EVENT_MESSAGE || heard->value.type != FRESHET_STRING)
                continue;
            int number = (int)strtol(heard->value.as.string, NULL, 10);
            if (first < 0) first = next = number;
            assert_int(number, next);
            next++;
        }
    }
    return first;
}

Test(backlog, a_burst_of_events_and_of_small_blobs_arrives_whole) {
    Scenario *run = start((ScenarioOptions){.link = {.rtt_ms = 50, .loss_percent = 1}});
    Guest *bob = scenario_join(run, "bob");
    send_lines(guest_player(bob), 0, 800);
    for (int i = 0; i < 650; i++) freshet_send_blob(guest_player(bob), "chunk", &i, sizeof i);
    assert_int(await_lines_through(bob, 799), 0);
    AWAIT(run, guest_count(bob, FRESHET_EVENT_BLOB) == 650, SECONDS(20));
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    AWAIT(run, !run->host->sim.outboxes.messages.count, SECONDS(5));
    scenario_stop(run);
}

Test(backlog, a_cut_shorter_than_the_grace_time_loses_no_line_of_a_busy_chat) {
    Scenario *run = start((ScenarioOptions){.link.rtt_ms = 20});
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer player = guest_player(bob);
    guest_black_out(bob, SECONDS(39));
    for (int second = 0; second < 42; second++) {
        send_lines(player, 100 * second, 100);
        scenario_rest(run, SECONDS(1));
    }
    assert_int(await_lines_through(bob, 4199), 0);
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    scenario_stop(run);
}

Test(backlog, a_reset_keeps_the_connection_the_commands_and_a_change_of_world) {
    Scenario *run = start((ScenarioOptions){.link.rtt_ms = 200});
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer player = guest_player(bob);
    send_lines(player, 0, 1000);
    scenario_rest(run, MILLIS(300));
    for (int i = 0; i < 20; i++) guest_send(bob, "note", formatted("%d", i));
    FreshetWorld cave =
        freshet_world_create(run->server, &(FreshetWorldOptions){.width = 300, .height = 300});
    freshet_move_player(player, cave, AT(10, 10));
    send_lines(player, 1000, LINES_PAST_THE_BOUND - 1000);
    assert_int(refills, 0);

    guest_await(bob, FRESHET_EVENT_RESET);
    await_lines_through(bob, LINES_PAST_THE_BOUND - 1);
    AWAIT(run, !freshet_client_stats(bob->client)->unconfirmed_commands, SECONDS(5));
    assert_int(((Notes *)freshet_player_data(player))->count, 20);
    assert_int(freshet_client_view(bob->client)->world_size.x, 300);
    assert_int(guest_count(bob, FRESHET_EVENT_WELCOME), 1);
    assert_int(refills, 1);
    assert_int(run->host->sim.outboxes.resets, 1);
    assert_views_match(run);
    scenario_stop(run);
}

Test(backlog, a_reset_during_a_cut_is_told_once_and_the_resume_is_in_step) {
    Scenario *run = start((ScenarioOptions){.link.rtt_ms = 50});
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer player = guest_player(bob);
    send_lines(player, 0, 300);
    guest_await(bob, FRESHET_EVENT_MESSAGE);
    guest_black_out(bob, SECONDS(15));
    freshet_reject(player, "Never heard");
    guest_send(bob, "note", "0");
    scenario_rest(run, SECONDS(12));
    send_lines(player, 300, 2 * LINES_PAST_THE_BOUND - 300);
    scenario_rest(run, SECONDS(1));
    assert_int(refills, 0);

    guest_await(bob, FRESHET_EVENT_RESET);
    await_lines_through(bob, 2 * LINES_PAST_THE_BOUND - 1);
    guest_black_out(bob, SECONDS(12));
    AWAIT(run, guest_count(bob, FRESHET_EVENT_WELCOME) == 3, SECONDS(30));
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 1);
    assert_int(((Notes *)freshet_player_data(player))->count, 1);
    assert_int(refills, 1);
    scenario_stop(run);
}

Test(backlog, a_game_that_sends_too_much_in_on_reset_does_not_spin) {
    Scenario *run = start((ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    lines_per_refill = LINES_PAST_THE_BOUND;
    send_lines(guest_player(bob), 0, LINES_PAST_THE_BOUND);
    scenario_rest(run, SECONDS(10));
    assert_int(refills, 2);
    assert_int(run->host->sim.tally.misuses, 1);
    cr_assert(guest_is_playing(bob));
    scenario_stop(run);
}

Test(backlog, too_many_blobs_reset_the_player_in_the_middle_of_one) {
    Scenario *run = start((ScenarioOptions){.link.rate_kbit_per_s = 256});
    Guest *bob = scenario_join(run, "bob");
    freshet_send_blob(guest_player(bob), "map", repeated("x", 15000), 15000);
    scenario_rest(run, MILLIS(200));
    for (int i = 0; i < BACKLOG_BLOBS_PER_PLAYER_MAX; i++)
        freshet_send_blob(guest_player(bob), "chunk", &i, sizeof i);
    freshet_send_blob(guest_player(bob), "last", "x", 1);
    assert_text(guest_await(bob, FRESHET_EVENT_BLOB).name, "last");
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 1);
    scenario_stop(run);
}

Test(backlog, a_server_that_is_short_of_memory_resets_only_the_player_who_took_it) {
    Scenario *run = start((ScenarioOptions){.host.sim.backlog_mib_max = 1});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    send_lines(guest_player(bob), 100, 800);
    send_lines(guest_player(ann), 1000, 200); /* Hers is the line that passes the bound. */
    assert_int(await_lines_through(ann, 1199), 1000);
    guest_await(bob, FRESHET_EVENT_RESET);
    assert_int(guest_count(ann, FRESHET_EVENT_RESET), 0);
    scenario_stop(run);
}

Test(backlog, a_kick_follows_a_burst_whole) {
    Scenario *run = start((ScenarioOptions){.link.rtt_ms = 20});
    Guest *bob = scenario_join(run, "bob");
    send_lines(guest_player(bob), 0, 800);
    freshet_kick(guest_player(bob), "Game over");
    assert_text(guest_await(bob, FRESHET_EVENT_CLOSED).name, CODE_KICKED);
    assert_int(guest_count(bob, FRESHET_EVENT_MESSAGE), 800);
    scenario_stop(run);
}

Test(backlog, a_kick_does_not_wait_behind_what_a_slow_link_cannot_carry) {
    Scenario *run = start((ScenarioOptions){.link = {.rate_kbit_per_s = 128, .rtt_ms = 50}});
    Guest *bob = scenario_join(run, "bob");
    send_lines(guest_player(bob), 0, 4000);
    scenario_rest(run, SECONDS(11));
    freshet_kick(guest_player(bob), "Game over");
    assert_text(guest_await(bob, FRESHET_EVENT_CLOSED).name, CODE_KICKED);
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 1);
    cr_assert_gt(await_lines_through(bob, 3999), 3900);
    scenario_stop(run);
}

/* ---- Many outboxes, without a server ---- */

static Outbox *start_outboxes(Outboxes *all, size_t count) {
    Outbox *outboxes = allocate(count, sizeof *outboxes);
    for (size_t i = 0; i < count; i++) outbox_start(&outboxes[i], all);
    return outboxes;
}

static void free_outboxes(Outboxes *all, Outbox *outboxes) {
    for (size_t i = all->members.count; i--;) outbox_free(&outboxes[i]);
    assert_int(outboxes_memory_bytes(all), 0);
    outboxes_free(all);
    free(outboxes);
}

static Bytes event_numbered(Buffer *out, size_t number) {
    static const uint8_t padding[LINE_BYTES];
    return MESSAGE(out, MESSAGE_EVENT, freshet_int((int64_t)number),
                   freshet_bytes(padding, sizeof padding));
}

Test(backlog, an_event_for_many_costs_each_a_pointer) {
    Outboxes all = {.memory_bytes_max = SIZE_MAX};
    Outbox *outboxes = start_outboxes(&all, 1000);
    Buffer scratch = {0};
    for (size_t number = 0; number < 64; number++) {
        Bytes event = event_numbered(&scratch, number);
        for (size_t i = 0; i < 1000; i++) {
            if (number % 2)
                outbox_add(&outboxes[i], event);
            else
                outbox_add_waiting(&outboxes[i], event, number);
        }
    }
    assert_between((double)outboxes_memory_bytes(&all) / 64, 1000 * sizeof(void *),
                   1000 * sizeof(void *) + 2 * (size_t)LINE_BYTES);
    buffer_free(&scratch);
    free_outboxes(&all, outboxes);
}

Test(backlog, memory_is_bounded_and_those_who_cost_most_pay) {
    Outboxes all = {.memory_bytes_max = 16 << 20};
    Outbox *outboxes = start_outboxes(&all, 4000);
    Buffer scratch = {0};
    /* The first hundred have the longest backlog, but they share it. */
    for (size_t number = 0; number < 50; number++)
        for (size_t i = 0; i < 100; i++) outbox_add(&outboxes[i], event_numbered(&scratch, number));
    for (size_t number = 50; number < 60000; number++) {
        Outbox *outbox = &outboxes[100 + number % 3900];
        outbox_add(outbox, event_numbered(&scratch, number));
        for (OutboxItem item; outbox_next_unsent(outbox, &item);) continue; /* Never confirmed. */
        if (outboxes_memory_bytes(&all) > all.memory_bytes_max) cr_assert_fail("at %zu", number);
    }
    cr_assert_gt(all.resets, 0);
    for (size_t i = 0; i < 100; i++) assert_int(outboxes[i].unconfirmed.count, 50);
    buffer_free(&scratch);
    free_outboxes(&all, outboxes);
}
