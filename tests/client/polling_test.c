/* A program that reads its socket late must not fall further and further behind. */
#include "tests/helpers/scenario.h"

typedef struct Habit {
    Micros frame;
    Micros stall; /* In every 100 ms. */
} Habit;

/* The oldest that the picture of a busy crowd gets just after a poll, over ten seconds. */
static double worst_delay_ms(Guest *guest, Habit habit) {
    Scenario *run = guest->run;
    FreshetEntity dot = freshet_entity_at(run->home, 0);
    Stamp worst = 0;
    for (int step = 0; step < 10000; step++) {
        if (step % 50 == 0) scenario_stir_dots(run, 300);
        if (step % 100 == 0 && habit.stall)
            guest->station->asleep_until = scenario_now(run) + habit.stall;
        network_step(run->network);
        if (guest->station->ran_at == scenario_now(run))
            worst =
                MAX(worst, freshet_tick(run->server) - guest_entity(guest, dot)->confirmed_tick);
    }
    return to_millis(ticks_duration((int64_t)worst, TICKS_PER_SECOND));
}

static void assert_flat(Habit habit, double allowed_ms) {
    Scenario *run = scenario_start(
        &(ScenarioOptions){.host = {.sim.spawn = "1000,1000", .sessions.sends_per_second = 60},
                           .link = {.rate_kbit_per_s = 2000, .rtt_ms = 40}});
    scenario_spawn_dots(run, 60, 300);
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(1));
    bob->frame = habit.frame;
    worst_delay_ms(bob, habit); /* The pacer finds the rate. */
    for (int period = 0; period < 3; period++)
        assert_between(worst_delay_ms(bob, habit), 20, allowed_ms);
    scenario_stop(run);
}

Test(polling, ten_times_a_second_keeps_the_delay_flat) {
    assert_flat((Habit){.frame = MILLIS(100)}, 150);
}

Test(polling, twice_a_second_keeps_the_delay_flat) {
    assert_flat((Habit){.frame = MILLIS(500)}, 600);
}

Test(polling, stalls_of_50_ms_keep_the_delay_flat) {
    assert_flat((Habit){.stall = MILLIS(50)}, 150);
}

static void stir_for(Scenario *run, Micros duration) {
    for (Micros stirred = 0; stirred < duration; stirred += MILLIS(50)) {
        scenario_stir_dots(run, 300);
        scenario_rest(run, MILLIS(50));
    }
}

Test(polling, a_frozen_client_is_sent_little_and_wakes_to_the_present) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.host.sim.spawn = "1000,1000", .link.rtt_ms = 40});
    scenario_spawn_dots(run, 60, 300);
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(1));
    worst_delay_ms(bob, (Habit){0});
    uint64_t before = bob->datagrams;
    bob->station->asleep_until = scenario_now(run) + SECONDS(8);
    stir_for(run, SECONDS(8));
    assert_between(bob->datagrams - before, 1, 60); /* Of 160 chances. */
    stir_for(run, MILLIS(500));
    assert_between(worst_delay_ms(bob, (Habit){0}), 20, 300);
    scenario_stop(run);
}
