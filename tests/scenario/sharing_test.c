/* Events and state share one link, and neither shuts the other out. */
#include "tests/helpers/scenario.h"

/* Sends events at a share of the link for 15 s, while one dot changes in every tick. Returns the
 * oldest that the dot was in the last ten, and the share of the link that events got. */
static double worst_age_ms(LinkOptions link, double load, double *goodput) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link = link});
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(100, 100));
    Guest *bob = scenario_join(run, "bob");
    FreshetValue line = freshet_string(repeated("x", 1000));
    double link_bytes_per_s = link.rate_kbit_per_s * 125, owed_bytes = 0;
    Stamp worst = 0;
    size_t lines_before = 0;
    for (int step = 0; step < 1500; step++) {
        owed_bytes += load * link_bytes_per_s / 100;
        while (owed_bytes >= 1000) {
            freshet_send(guest_player(bob), "said", line);
            owed_bytes -= 1000;
        }
        freshet_teleport(dot, AT(100 + step % 50, 100));
        scenario_rest(run, MILLIS(10));
        if (step == 500) lines_before = guest_count(bob, FRESHET_EVENT_MESSAGE);
        if (step > 500)
            worst = MAX(worst, freshet_tick(run->server) - guest_entity(bob, dot)->confirmed_tick);
    }
    *goodput =
        (double)(guest_count(bob, FRESHET_EVENT_MESSAGE) - lines_before) * 100 / link_bytes_per_s;
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    scenario_stop(run);
    return to_millis(ticks_duration((int64_t)worst, TICKS_PER_SECOND));
}

Test(sharing, a_little_chat_costs_state_nothing) {
    double goodput;
    assert_between(
        worst_age_ms((LinkOptions){.rate_kbit_per_s = 10000, .rtt_ms = 100}, 0.04, &goodput), 50,
        135);
    assert_between(goodput, 0.039, 0.041);
}

Test(sharing, events_fill_a_link_and_state_stays_fresh) {
    double goodput;
    assert_between(
        worst_age_ms((LinkOptions){.rate_kbit_per_s = 256, .rtt_ms = 100}, 1.5, &goodput), 50, 250);
    assert_between(goodput, 0.7, 1);
}

Test(sharing, events_do_not_flood_a_short_queue) {
    double goodput;
    LinkOptions link = {.rate_kbit_per_s = 256, .rtt_ms = 100, .queue_bytes = 1500};
    assert_between(worst_age_ms(link, 1.5, &goodput), 50, 500);
    assert_between(goodput, 0.4, 1);
}

Test(sharing, state_of_a_new_world_waits_for_the_events_before_it) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.link = {.rate_kbit_per_s = 256, .rtt_ms = 100}});
    Guest *bob = scenario_join(run, "bob");
    FreshetWorld cave = freshet_world_create(run->server, NULL);
    FreshetEntity bat = freshet_spawn(cave, "dot", AT(100, 100));
    for (int i = 0; i < 100; i++)
        freshet_send(guest_player(bob), "said", freshet_string(repeated("x", 1000)));
    freshet_move_player(guest_player(bob), cave, AT(100, 100));
    AWAIT(run, guest_sees(bob, bat), SECONDS(6));
    assert_int(guest_count(bob, FRESHET_EVENT_MESSAGE), 100);
    assert_between(station_connection(bob->station)->replicator.pacer.link.loss, 0, 0.01);
    scenario_stop(run);
}
