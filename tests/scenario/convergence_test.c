/* Whatever happens, once the links are healed each replica equals the server's view.
 * FRESHET_TEST_SEEDS sets how many seeds each test tries. */
#include "tests/helpers/scenario.h"

static void assert_converges(ScenarioOptions options, uint64_t seeds) {
    const char *wanted = getenv("FRESHET_TEST_SEEDS");
    uint64_t end = options.seed + (wanted ? strtoull(wanted, NULL, 10) : seeds);
    for (; options.seed < end; options.seed++) {
        Scenario *run = scenario_start(&options);
        scenario_play(run, SECONDS(15));
        scenario_heal(run);
        scenario_rest(run, SECONDS(15)); /* A guest whose port changed needs 10 s to notice. */
        cr_assert(scenario_views_match_world(run), "seed %llu: %s",
                  (unsigned long long)options.seed, run->mismatch.text);
        scenario_stop(run);
    }
}

Test(convergence, after_loss_duplication_and_reordering) {
    assert_converges((ScenarioOptions){.seed = 1000,
                                       .link = {.rtt_ms = 80,
                                                .jitter_ms = 15,
                                                .loss_percent = 25,
                                                .duplicate_percent = 10,
                                                .reorder_percent = 20}},
                     16);
}

Test(convergence, after_bursts_of_loss_on_a_full_link) {
    assert_converges((ScenarioOptions){.seed = 2000,
                                       .link = {.rate_kbit_per_s = 24,
                                                .queue_bytes = 4000,
                                                .rtt_ms = 150,
                                                .loss_percent = 10,
                                                .burst_packets = 4}},
                     16);
}

Test(convergence, after_long_reordering_across_the_tick_wrap) {
    assert_converges((ScenarioOptions){.seed = 3000,
                                       .host = {.sim.first_tick = UINT32_MAX - 600,
                                                .sessions.sends_per_second = 60},
                                       .link = {.rtt_ms = 20,
                                                .duplicate_percent = 30,
                                                .reorder_percent = 30,
                                                .reorder_ms = 700}},
                     16);
}

Test(convergence, in_three_dimensions_at_10_ticks_a_second_across_the_tick_wrap) {
    FreshetGame game = sandbox_in_space(10);
    assert_converges((ScenarioOptions){.seed = 4000,
                                       .game = &game,
                                       .host.sim.first_tick = UINT32_MAX - 100,
                                       .link = {.rtt_ms = 80, .loss_percent = 20}},
                     4);
}

Test(convergence, in_three_dimensions_with_a_packet_in_each_of_240_ticks) {
    FreshetGame game = sandbox_in_space(240);
    assert_converges(
        (ScenarioOptions){
            .seed = 5000,
            .game = &game,
            .host = {.sim.first_tick = UINT32_MAX - 2400, .sessions.sends_per_second = 240},
            .link = {.rtt_ms = 200, .loss_percent = 10, .reorder_percent = 10}},
        2);
}

Test(convergence, the_judge_notices_a_stale_field_and_a_ghost) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity thing = freshet_spawn(run->home, "thing", AT(120, 100));
    Guest *bob = scenario_join(run, "bob");
    assert_views_match(run);

    guest_cut(bob, LINK_DOWN);
    freshet_set(thing, "count", freshet_int(1));
    cr_assert_not(scenario_views_match_world(run));
    assert_text(run->mismatch.text, "bob: thing: has the wrong 'count'");
    freshet_remove(thing);
    cr_assert_not(scenario_views_match_world(run));
    assert_text(run->mismatch.text, "bob: holds 1 ghosts");
    scenario_stop(run);
}
