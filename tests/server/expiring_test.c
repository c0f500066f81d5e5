/* Events that expire, from the game's call to the client library. */
#include "tests/helpers/scenario.h"

#include "protocol/values/value.h"

enum {
    EXPIRES_MS = 250,
    NUMBERS_MAX = 8192
};

static const FreshetField spark[] = {{.name = "number", .type = FRESHET_INT, .max = 1 << 20},
                                     {.name = "padding", .type = FRESHET_BYTES, .max_length = 1000},
                                     {0}};

static const FreshetField events[] = {
    {.name = "noted", .type = FRESHET_INT},
    {.name = "spark", .type = FRESHET_STRUCT, .members = spark, .expires_ms = EXPIRES_MS},
    {.name = "flash", .expires_ms = 20},
    {.name = "echo", .type = FRESHET_INT, .expires_ms = 60000},
    {.name = "landed", .type = FRESHET_INT, .after_state = true, .expires_ms = 1000},
    {0}};

static Scenario *start(LinkOptions link) {
    static FreshetGame game;
    game = sandbox;
    game.events = events;
    return scenario_start(
        &(ScenarioOptions){.seed = 3, .game = &game, .host.sim.spawn = "1000,1000", .link = link});
}

static void send_spark(const Guest *guest, int64_t number, size_t padding_bytes) {
    static const uint8_t padding[1000];
    freshet_send(guest_player(guest), "spark",
                 FRESHET_STRUCT_OF(freshet_int(number), freshet_bytes(padding, padding_bytes)));
}

static size_t count_heard(const Guest *guest) {
    return guest_count(guest, FRESHET_EVENT_MESSAGE);
}

static int64_t number_of(const Heard *heard) {
    return freshet_member(heard->value, "number").as.integer;
}

static void assert_totals(const Scenario *run, uint64_t sent, uint64_t dropped) {
    assert_int(run->host->sessions.replication.expiring.sent, sent);
    assert_int(run->host->sessions.replication.expiring.dropped, dropped);
}

/* The pacer allows a rate only once the link has carried it. Events alone must raise it. */
static Guest *join_and_prove_link(Scenario *run) {
    Guest *bob = scenario_join(run, "bob");
    for (int step = 0; step < 60; step++) {
        for (int i = 0; i < 8; i++) send_spark(bob, i, 1000);
        scenario_rest(run, MILLIS(50));
    }
    scenario_rest(run, SECONDS(1));
    while (bob->heard.count) value_release(&bob->heard.items[--bob->heard.count].value);
    run->host->sessions.replication.expiring = (ExpiringTotals){0};
    return bob;
}

Test(expiring, on_a_link_with_room_all_arrive_in_order_with_their_ticks) {
    Scenario *run = start((LinkOptions){.rtt_ms = 40});
    Guest *bob = join_and_prove_link(run);
    uint64_t ticks[600];
    Micros sent_at[600];
    for (int i = 0; i < 600; i++) {
        ticks[i] = freshet_tick(run->server);
        sent_at[i] = scenario_now(run);
        send_spark(bob, i, 8);
        scenario_rest(run, MILLIS(5));
    }
    AWAIT(run, count_heard(bob) == 600, MILLIS(100));
    int next = 0;
    for (const Heard *heard = bob->heard.items; next < 600; heard++) {
        if (heard->type != FRESHET_EVENT_MESSAGE) continue;
        assert_int(number_of(heard), next);
        assert_int(heard->tick, ticks[next]);
        assert_between(heard->at - sent_at[next++], 0, MILLIS(20 + 50 + 5));
    }
    assert_totals(run, 600, 0);
    scenario_stop(run);
}

Test(expiring, a_burst_of_many_packets_arrives_whole_on_a_link_with_room) {
    Scenario *run = start((LinkOptions){.rtt_ms = 20});
    Guest *bob = join_and_prove_link(run);
    for (int i = 0; i < 300; i++) send_spark(bob, i, 8);
    send_spark(bob, 300, 1000);
    AWAIT(run, count_heard(bob) == 301, MILLIS(10 + 50 + 5));
    scenario_stop(run);
}

Test(expiring, one_that_is_shorter_than_the_send_interval_still_goes) {
    Scenario *run = start((LinkOptions){0});
    Guest *bob = scenario_join(run, "bob");
    for (int i = 0; i < 30; i++) {
        freshet_send(guest_player(bob), "flash", freshet_none());
        scenario_rest(run, MILLIS(71));
    }
    assert_int(count_heard(bob), 30);
    scenario_stop(run);
}

Test(expiring, none_is_late_or_comes_twice_on_a_bad_link) {
    Scenario *run = start(
        (LinkOptions){.rtt_ms = 60, .loss_percent = 20, .duplicate_percent = 30, .jitter_ms = 10});
    Guest *bob = scenario_join(run, "bob");
    static Micros sent_at[NUMBERS_MAX];
    for (int i = 0; i < 2000; i++) {
        if (i == 1000) guest_black_out(bob, SECONDS(2));
        sent_at[i] = scenario_now(run);
        send_spark(bob, i, 8);
        scenario_rest(run, MILLIS(5));
    }
    scenario_rest(run, SECONDS(3));
    for (size_t i = 0; i < bob->heard.count; i++) {
        const Heard *heard = &bob->heard.items[i];
        if (heard->type != FRESHET_EVENT_MESSAGE) continue;
        cr_assert_neq(sent_at[number_of(heard)], NEVER, "it came twice");
        assert_between(heard->at - sent_at[number_of(heard)], 0, MILLIS(EXPIRES_MS + 30 + 10 + 1));
        sent_at[number_of(heard)] = NEVER;
    }
    assert_between(count_heard(bob), 700, 1500); /* What was lost was not sent again. */
    const ExpiringTotals *totals = &run->host->sessions.replication.expiring;
    assert_int(totals->sent + totals->dropped, 2000);
    scenario_stop(run);
}

typedef struct Outcome {
    double updates, event_share, mean_number;
} Outcome;

static Outcome play_on_a_full_link(int sparks_in_50_ms, size_t padding_bytes) {
    Scenario *run = start((LinkOptions){.rate_kbit_per_s = 32, .rtt_ms = 60});
    scenario_spawn_dots(run, 60, 300);
    Guest *bob = scenario_join(run, "bob");
    for (int step = 0; step < 400; step++) {
        scenario_stir_dots(run, 300);
        for (int i = 0; i < sparks_in_50_ms; i++) send_spark(bob, i, padding_bytes);
        scenario_rest(run, MILLIS(50));
    }
    double numbers = 0;
    for (size_t i = 0; i < bob->heard.count; i++)
        if (bob->heard.items[i].type == FRESHET_EVENT_MESSAGE)
            numbers += (double)number_of(&bob->heard.items[i]);
    Outcome outcome = {
        .updates = (double)guest_count(bob, FRESHET_EVENT_UPDATE),
        .event_share = (double)(count_heard(bob) * (padding_bytes + 4)) /
                       (double)link_counters(bob->station->link, LINK_DOWN)->delivered.wire_bytes,
        .mean_number = numbers / (double)MAX(count_heard(bob), 1)};
    scenario_stop(run);
    return outcome;
}

Test(expiring, on_a_full_link_the_newest_get_a_small_share) {
    Outcome quiet = play_on_a_full_link(0, 0), small = play_on_a_full_link(10, 8);
    assert_between(small.event_share, 0.07, 0.14);
    assert_between(small.updates / quiet.updates, 0.75, 1);
    assert_between(small.mean_number, 7, 9);

    Outcome large = play_on_a_full_link(1, 500);
    assert_between(large.event_share, 0.07, 0.16);
    assert_between(large.updates / quiet.updates, 0.7, 1);
}

Test(expiring, they_fill_what_state_leaves_and_let_a_blob_through) {
    Scenario *run = start((LinkOptions){.rate_kbit_per_s = 64, .rtt_ms = 60});
    Guest *bob = scenario_join(run, "bob");
    static const uint8_t map[16 * 1024];
    for (int step = 0; step < 400; step++) {
        if (step == 200) {
            assert_between(count_heard(bob) * 12, 0.45 * 80000, 80000);
            freshet_send_blob(guest_player(bob), "map", map, sizeof map);
        }
        for (int i = 0; i < 50; i++) send_spark(bob, i, 8);
        scenario_rest(run, MILLIS(50));
    }
    assert_int(guest_count(bob, FRESHET_EVENT_BLOB), 1);
    scenario_stop(run);
}

static FreshetEntity marker;

static void demand_marker(Guest *guest, const FreshetEvent *event) {
    if (event->type != FRESHET_EVENT_MESSAGE) return;
    assert_between(guest_field(guest, marker, "count").as.integer, event->value.as.integer, 100);
}

Test(expiring, with_after_state_one_waits_for_its_state_or_is_dropped) {
    Scenario *run = start((LinkOptions){.rtt_ms = 80, .loss_percent = 20});
    Guest *bob = scenario_join(run, "bob");
    bob->on_event = demand_marker;
    marker = freshet_spawn(run->home, "thing", AT(1000, 1300));
    for (int count = 1; count <= 100; count++) {
        freshet_set(marker, "count", freshet_int(count));
        freshet_send(guest_player(bob), "landed", freshet_int(count));
        scenario_rest(run, MILLIS(200));
    }
    assert_between(count_heard(bob), 60, 99);
    scenario_rest(run, SECONDS(2));

    ExpiringTotals before = run->host->sessions.replication.expiring;
    guest_cut(bob, LINK_UP);
    freshet_set(marker, "count", freshet_int(0));
    freshet_send(guest_player(bob), "landed", freshet_int(0));
    scenario_rest(run, SECONDS(2));
    assert_totals(run, before.sent, before.dropped + 1);
    scenario_stop(run);
}

Test(expiring, they_reach_viewers_or_a_world_and_are_stored_once) {
    Scenario *run = start((LinkOptions){0});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    Guest *blind = scenario_join(run, "blind"), *far = scenario_join(run, "far");
    freshet_teleport(guest_avatar(far), AT(100, 100));
    sandbox_hide(guest_avatar(ann), guest_player(blind), true);
    scenario_rest(run, MILLIS(200));
    freshet_send_to_viewers(guest_avatar(ann), "echo", freshet_int(1));
    freshet_send_to_world(run->home, "echo", freshet_int(2));
    const ExpiringQueue *queue = &accounts_player_named(&run->host->accounts, "far")
                                      ->session->connection->replicator.expiring;
    assert_int(queue->events.items[0]->holders, 4);
    scenario_rest(run, MILLIS(200));
    assert_int(count_heard(ann) + count_heard(bob), 4);
    assert_int(count_heard(blind) + count_heard(far), 2);
    assert_int(guest_await(blind, FRESHET_EVENT_MESSAGE).value.as.integer, 2);
    scenario_stop(run);
}

Test(expiring, a_change_of_world_drops_those_that_wait) {
    Scenario *run = start((LinkOptions){.rtt_ms = 40});
    Guest *bob = scenario_join(run, "bob");
    freshet_send(guest_player(bob), "echo", freshet_int(1));
    freshet_move_player(guest_player(bob),
                        freshet_world_create(run->server, &(FreshetWorldOptions){0}), AT(5, 5));
    freshet_send(guest_player(bob), "echo", freshet_int(2));
    assert_int(guest_await(bob, FRESHET_EVENT_MESSAGE).value.as.integer, 2);
    assert_totals(run, 1, 1);
    scenario_stop(run);
}

Test(expiring, they_are_neither_kept_nor_counted_for_a_resume) {
    Scenario *run = start((LinkOptions){.rtt_ms = 40});
    Guest *bob = scenario_join(run, "bob");
    freshet_send(guest_player(bob), "echo", freshet_int(1));
    guest_send(bob, "note", "0");
    AWAIT(run, count_heard(bob) == 2, SECONDS(1));
    connection_close(accounts_player_named(&run->host->accounts, "bob")->session->connection,
                     CODE_LOST, "Lost");
    freshet_send(guest_player(bob), "echo", freshet_int(2));
    guest_send(bob, "note", "1");
    AWAIT(run, count_heard(bob) == 3, SECONDS(20));
    scenario_rest(run, SECONDS(1));
    guest_assert_notes(bob, 2);
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    assert_totals(run, 1, 1);
    scenario_stop(run);
}

Test(expiring, a_flood_loses_its_oldest_and_nobody_is_closed) {
    Scenario *run = start((LinkOptions){0});
    Guest *bob = scenario_join(run, "bob");
    for (int i = 0; i < 3 * EXPIRING_EVENTS_MAX; i++)
        freshet_send(guest_player(bob), "echo", freshet_int(i));
    AWAIT(run, count_heard(bob) == EXPIRING_EVENTS_MAX, SECONDS(20));
    for (size_t i = 0; i < bob->heard.count; i++)
        if (bob->heard.items[i].type == FRESHET_EVENT_MESSAGE)
            cr_assert_geq(bob->heard.items[i].value.as.integer, INT64_C(2) * EXPIRING_EVENTS_MAX);
    assert_totals(run, EXPIRING_EVENTS_MAX, 2 * (uint64_t)EXPIRING_EVENTS_MAX);

    for (int i = 0; i < 2000; i++) send_spark(bob, i, 1000);
    assert_between(accounts_player_named(&run->host->accounts, "bob")
                       ->session->connection->replicator.expiring.size_bytes,
                   EXPIRING_BYTES_MAX - 1024, EXPIRING_BYTES_MAX);
    scenario_rest(run, SECONDS(1));
    cr_assert(guest_is_playing(bob));
    scenario_stop(run);
}
