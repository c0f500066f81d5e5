/* Events that wait for state, and blobs. */
#include "tests/helpers/scenario.h"

#include <string.h>

static FreshetEntity marker;

static void demand_marker(Guest *guest, const FreshetEvent *event) {
    if (event->type != FRESHET_EVENT_MESSAGE) return;
    assert_between(guest_field(guest, marker, "count").as.integer, event->value.as.integer, 100);
}

Test(messages, an_after_state_event_waits_for_the_state_of_its_tick) {
    Scenario *run = scenario_start(
        &(ScenarioOptions){.seed = 1,
                           .host.sim.spawn = "1000,1000",
                           .link = {.rate_kbit_per_s = 32, .rtt_ms = 80, .loss_percent = 10}});
    scenario_spawn_dots(run, 100, 300);
    Guest *bob = scenario_join(run, "bob");
    bob->on_event = demand_marker;
    marker = freshet_spawn(run->home, "thing", AT(1000, 1300));
    for (int count = 1; count <= 100; count++) {
        scenario_stir_dots(run, 300);
        freshet_set(marker, "count", freshet_int(count));
        freshet_send(guest_player(bob), "landed", freshet_int(count));
        scenario_rest(run, MILLIS(200));
    }
    assert_between(guest_count(bob, FRESHET_EVENT_MESSAGE), 80, 100); /* The view never settles. */
    AWAIT(run, guest_count(bob, FRESHET_EVENT_MESSAGE) == 100, SECONDS(5));
    scenario_stop(run);
}

Test(messages, an_after_state_event_goes_ahead_of_a_goodbye) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    freshet_teleport(guest_avatar(bob), AT(70, 70));
    freshet_send(guest_player(bob), "landed", freshet_int(7));
    freshet_kick(guest_player(bob), "Game over");
    guest_await(bob, FRESHET_EVENT_CLOSED);
    assert_int(guest_count(bob, FRESHET_EVENT_MESSAGE), 1);
    scenario_stop(run);
}

Test(messages, an_event_carries_its_tick_and_goes_to_viewers_only) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    Guest *far = scenario_join(run, "far");
    freshet_teleport(guest_avatar(far), AT(1500, 1500));
    uint64_t tick = freshet_tick(run->server);
    guest_send(ann, "say", "\"hello\"");
    assert_json(guest_await(bob, FRESHET_EVENT_MESSAGE).value, "\"hello\"");
    assert_between(guest_await(ann, FRESHET_EVENT_MESSAGE).tick, tick, tick + 1);
    assert_int(guest_count(far, FRESHET_EVENT_MESSAGE), 0);
    scenario_stop(run);
}

static Bytes random_bytes(Scenario *run, size_t size_bytes) {
    uint8_t *bytes = arena_allocate(&run->arena, size_bytes, 1);
    for (size_t i = 0; i < size_bytes; i++) bytes[i] = (uint8_t)random_next(&run->random);
    return (Bytes){bytes, size_bytes};
}

static void assert_gets_blob(Guest *guest, const char *name, Bytes bytes) {
    Heard blob = guest_await(guest, FRESHET_EVENT_BLOB);
    assert_text(blob.name, name);
    assert_int(blob.value.length, bytes.size);
    assert_int(memcmp(blob.value.as.bytes, bytes.data, bytes.size), 0);
}

Test(messages, a_blob_on_a_slow_link_starves_neither_events_nor_state) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.link = {.rate_kbit_per_s = 64, .rtt_ms = 100}});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(100, 100));
    Guest *bob = scenario_join(run, "bob");
    Bytes map = random_bytes(run, 100000);
    freshet_send_blob(guest_player(bob), "map", map.data, map.size);
    int round = 0;
    for (; round < 60 && !guest_count(bob, FRESHET_EVENT_BLOB); round++) {
        guest_send(bob, "note", formatted("%d", round));
        freshet_set(thing, "count", freshet_int(round));
        scenario_rest(run, MILLIS(600));
        guest_assert_notes(bob, round + 1);
        assert_int(guest_field(bob, thing, "count").as.integer, round);
    }
    assert_between(round * 0.6, 12.5, 25); /* From the whole link to half of it. */
    assert_gets_blob(bob, "map", map);
    scenario_stop(run);
}

Test(messages, state_that_fills_the_link_does_not_starve_a_blob) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .host.sim.spawn = "1000,1000", .link = {.rate_kbit_per_s = 64, .rtt_ms = 100}});
    scenario_spawn_dots(run, 200, 300);
    Guest *bob = scenario_join(run, "bob");
    Bytes map = random_bytes(run, 30000);
    freshet_send_blob(guest_player(bob), "map", map.data, map.size);
    for (int round = 0; round < 250; round++) {
        scenario_stir_dots(run, 300);
        scenario_rest(run, MILLIS(100));
    }
    assert_int(guest_count(bob, FRESHET_EVENT_BLOB), 1);
    assert_gets_blob(bob, "map", map);
    scenario_stop(run);
}

Test(messages, a_blob_is_stored_once_and_continues_after_a_resume) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .seed = 2, .link = {.rate_kbit_per_s = 4000, .rtt_ms = 60, .loss_percent = 2}});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    Bytes map = random_bytes(run, 2000000);
    freshet_send_blob(guest_player(ann), "map", map.data, map.size);
    freshet_send_blob(guest_player(bob), "map", map.data, map.size);
    assert_int(run->host->sim.outboxes.blobs.count, 1);
    scenario_rest(run, SECONDS(3));
    guest_black_out(bob, SECONDS(12));
    assert_gets_blob(ann, "map", map);
    assert_gets_blob(bob, "map", map);
    assert_int(guest_count(bob, FRESHET_EVENT_WELCOME), 2);

    freshet_send_blob(guest_player(bob), "empty", NULL, 0);
    AWAIT(run, guest_count(bob, FRESHET_EVENT_BLOB) == 2, SECONDS(2));
    assert_gets_blob(bob, "empty", BYTES(""));
    assert_int(run->host->sim.outboxes.blobs.count, 0);
    scenario_stop(run);
}
