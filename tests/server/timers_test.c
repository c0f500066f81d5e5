/* Timers, and results posted from other threads. */
#include "tests/helpers/scenario.h"

#include <pthread.h>

static Buffer fired;
static FreshetTimer cancelled;

static void record(FreshetWorld world, const FreshetTimerOptions *timer) {
    buffer_printf(&fired, "%s%llu ", (const char *)timer->data,
                  (unsigned long long)freshet_tick(world.server) - 1);
}

static void record_and_cancel(FreshetWorld world, const FreshetTimerOptions *timer) {
    record(world, timer);
    freshet_timer_cancel(cancelled);
}

static FreshetTimer start_timer(FreshetWorld world, const char *label,
                                FreshetTimerOptions options) {
    options.data = (void *)label;
    if (!options.run) options.run = record;
    return freshet_timer_start(world, &options);
}

Test(timers, run_on_their_tick_in_the_order_of_their_start_without_drift) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    start_timer(run->home, "a", (FreshetTimerOptions){.after_seconds = 0.5});
    start_timer(run->home, "b", (FreshetTimerOptions){.after_seconds = 0.5, .every_seconds = 0.24});
    start_timer(run->home, "c", (FreshetTimerOptions){0});
    scenario_rest(run, MILLIS(1750));
    assert_text(buffer_text(&fired), "c1 a30 b30 b44 b59 b73 b88 b102 ");
    scenario_stop(run);
}

Test(timers, end_when_cancelled_or_with_their_subject) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetWorld world = freshet_world_create(run->server, NULL);
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0));
    start_timer(world, "world", (FreshetTimerOptions){.every_seconds = 1});
    start_timer(run->home, "dot", (FreshetTimerOptions){.every_seconds = 1, .entity = dot});
    cancelled = start_timer(run->home, "self",
                            (FreshetTimerOptions){.every_seconds = 1, .run = record_and_cancel});
    FreshetPlayer player = guest_player(scenario_join(run, "bob"));
    start_timer(run->home, "player", (FreshetTimerOptions){.after_seconds = 2, .player = player});
    scenario_rest(run, MILLIS(1500));

    freshet_world_destroy(world);
    freshet_remove(dot);
    freshet_kick(player, "Bye");
    scenario_rest(run, SECONDS(3));
    assert_text(buffer_text(&fired), "world60 dot60 self60 ");
    assert_int(run->host->sim.timers.schedule.count, 0);
    scenario_stop(run);
}

Test(timers, are_limited_and_are_freed_with_their_subject) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity dot = freshet_spawn(run->home, "dot", AT(0, 0));
    size_t count = 0;
    while (start_timer(run->home, "", (FreshetTimerOptions){3600, .entity = dot}).id) count++;
    assert_int(count, 1048575);
    assert_contains(scenario_take_misuse(run), "a server has 1048575 timers at most");

    freshet_remove(dot);
    assert_between(run->host->sim.timers.schedule.count, 0, 100);
    start_timer(run->home, "new", (FreshetTimerOptions){0});
    scenario_rest(run, MILLIS(50));
    assert_text(buffer_text(&fired), "new1 ");
    scenario_stop(run);
}

Test(timers, that_are_faster_than_the_tick_are_misuse) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    start_timer(run->home, "", (FreshetTimerOptions){.every_seconds = 1.0 / 60});
    assert_text(scenario_take_misuse(run), "");
    start_timer(run->home, "", (FreshetTimerOptions){.every_seconds = 0.001});
    assert_contains(scenario_take_misuse(run), "a timer runs once a tick at most");
    scenario_stop(run);
}

Test(timers, that_are_restarted_often_take_bounded_memory) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    start_timer(run->home, "kept", (FreshetTimerOptions){.after_seconds = 2});
    FreshetTimer idle = {0};
    for (int restart = 0; restart < 20000; restart++) {
        freshet_timer_cancel(idle);
        idle = start_timer(run->home, "idle", (FreshetTimerOptions){.after_seconds = 1});
    }
    assert_between(run->host->sim.timers.schedule.count, 2, 1000);
    scenario_rest(run, SECONDS(3));
    assert_text(buffer_text(&fired), "idle60 kept120 ");
    scenario_stop(run);
}

enum {
    THREADS = 3,
    POSTS_EACH = 5000
};

static pthread_t tick_thread;
static int results[POSTS_EACH];
static int results_total;

static void take_result(FreshetServer *server, void *result) {
    (void)server;
    ++*(int *)result;
    results_total += pthread_equal(pthread_self(), tick_thread) != 0;
}

static void *work(void *server) {
    for (size_t i = 0; i < POSTS_EACH; i++) freshet_post(server, take_result, &results[i]);
    return NULL;
}

Test(timers, posts_from_threads_each_run_once_in_the_tick) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    tick_thread = pthread_self();
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, run->server);
    scenario_rest(run, SECONDS(20));
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    scenario_rest(run, MILLIS(17));
    assert_int(results_total, THREADS * POSTS_EACH);
    for (size_t i = 0; i < POSTS_EACH; i++) assert_int(results[i], THREADS);
    scenario_stop(run);
}

Test(timers, posts_are_bounded_and_none_is_dropped_at_the_stop) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    int taken = 0;
    while (freshet_post(run->server, take_result, &results[0])) taken++;
    assert_int(taken, 65536);
    scenario_stop(run);
    assert_int(results[0], taken);
}

static void post_while_stopping(FreshetServer *server) {
    assert_int(results[0], 1);
    results[1] = freshet_post(server, take_result, &results[0]) ? 1 : -1;
}

/* So on_stop can join a thread that waits for its post. */
Test(timers, a_post_runs_before_on_stop_or_is_refused) {
    FreshetGame game = sandbox;
    game.on_stop = post_while_stopping;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    cr_assert(freshet_post(run->server, take_result, &results[0]));
    scenario_stop(run);
    assert_int(results[1], -1);
}
