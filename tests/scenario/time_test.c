/* Nothing may depend on where a clock starts, on the wall clock, or on load. */
#include "tests/helpers/scenario.h"

#include <sys/time.h>
#include <time.h>

static time_t wall_clock_shift_seconds;

/* These two replace the C library's for this program and for ENet. */
int gettimeofday(struct timeval *restrict tv, void *restrict tz) {
    (void)tz;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *tv = (struct timeval){now.tv_sec + wall_clock_shift_seconds, now.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *timer) {
    struct timeval now;
    gettimeofday(&now, NULL);
    if (timer) *timer = now.tv_sec;
    return now.tv_sec;
}

typedef struct ClockCase {
    Micros start;
    Stamp first_tick;
    time_t wall_jump_seconds;
} ClockCase;

enum {
    ROUNDS = 100
};

typedef struct Story {
    const char *events; /* Each with its time. */
    FreshetPoint drawn[ROUNDS];
} Story;

/* A lossy game with an outage. */
static Story play(ClockCase clocks) {
    Story story = {0};
    Scenario *run = scenario_start(
        &(ScenarioOptions){.seed = 9,
                           .start = clocks.start,
                           .host.sim.first_tick = clocks.first_tick,
                           .link = {.rate_kbit_per_s = 64, .rtt_ms = 80, .loss_percent = 10}});
    Buffer text = {0};
    scenario_spawn_dots(run, 5, 100);
    FreshetEntity dot = freshet_entity_at(run->home, 0);
    Guest *bob = scenario_join(run, "bob");
    for (int round = 0; round < ROUNDS; round++) {
        if (round % 10 == 5) wall_clock_shift_seconds += clocks.wall_jump_seconds;
        if (round == 30) guest_black_out(bob, SECONDS(12));
        guest_send(bob, "note", formatted("%d", round));
        guest_hold(bob, round % 3 - 1, 0);
        scenario_stir_dots(run, 100);
        scenario_rest(run, MILLIS(300));
        if (guest_sees(bob, dot)) story.drawn[round] = guest_draws(bob, dot);
    }
    scenario_rest(run, SECONDS(3));
    guest_assert_notes(bob, ROUNDS);
    for (size_t i = 0; i < bob->heard.count; i++) {
        const Heard *heard = &bob->heard.items[i];
        buffer_printf(&text, "%.0f ms: %d %s\n", to_millis(heard->at - clocks.start), heard->type,
                      heard->name);
    }
    story.events = formatted("%s", buffer_text(&text));
    buffer_free(&text);
    scenario_stop(run);
    return story;
}

static void assert_same_as_at_zero(ClockCase clocks) {
    Story expected = play((ClockCase){0}), actual = play(clocks);
    assert_text(actual.events, expected.events);
    for (size_t i = 0; i < ROUNDS; i++) assert_near(actual.drawn[i], expected.drawn[i], 0.001);
}

Test(time, thirty_days_of_uptime_change_nothing) {
    assert_same_as_at_zero((ClockCase){.start = SECONDS(30 * 86400)});
}

Test(time, the_wrap_of_enets_milliseconds_changes_nothing) {
    for (int before_s = 0; before_s < 30; before_s += 7)
        assert_same_as_at_zero(
            (ClockCase){.start = MILLIS(INT64_C(1) << 32) - SECONDS(before_s) - MILLIS(100)});
}

Test(time, a_jumping_wall_clock_changes_nothing) {
    assert_same_as_at_zero((ClockCase){.wall_jump_seconds = 3600});
    assert_same_as_at_zero((ClockCase){.wall_jump_seconds = -86400});
}

Test(time, the_programs_clock_ignores_the_wall_clock) {
    Micros before = clock_now();
    wall_clock_shift_seconds = -3600;
    assert_between(clock_now() - before, 0, SECONDS(600));
}

static void stall(Scenario *run, Micros duration) {
    run->network->host_stalled = true;
    scenario_rest(run, duration);
    run->network->host_stalled = false;
}

Test(time, a_stalled_server_catches_up) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
    Guest *bob = scenario_join(run, "bob");
    Stamp start = freshet_tick(run->server);
    freshet_walk_to(guest_avatar(bob), AT(1100, 100), 0);
    stall(run, SECONDS(2));
    scenario_rest(run, SECONDS(1));
    assert_int(freshet_tick(run->server) - start, 3 * TICKS_PER_SECOND);
    assert_at(freshet_position(guest_avatar(bob)), 400, 100);
    assert_views_match(run);
    scenario_stop(run);
}

Test(time, a_long_stall_is_made_up_for_only_in_part_and_clients_follow) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0));
    Guest *bob = scenario_join(run, "bob");
    Stamp start = freshet_tick(run->server);
    freshet_move(dot, AT(10, 0));
    stall(run, SECONDS(8));
    scenario_rest(run, SECONDS(10));
    assert_between(freshet_tick(run->server) - start, 13 * TICKS_PER_SECOND,
                   13 * TICKS_PER_SECOND + 2);
    assert_near(guest_draws(bob, dot), freshet_position(dot), 2);
    assert_int(guest_count(bob, FRESHET_EVENT_RECONNECTING), 0);
    scenario_stop(run);
}
