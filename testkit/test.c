/* A test's server, and its time. */
#include "testkit/test.h"

#include "server/store/sqlite/sqlite.h"

static void leave_open(Backend *store) {
    (void)store;
}

static bool lose_write(Backend *store, const Batch *batch, Failure *failure) {
    (void)store, (void)batch, (void)failure;
    return true;
}

static HostOptions host_options(const FreshetTest *test, const FreshetGame *game) {
    const FreshetTestOptions *options = &test->options;
    const FreshetLink *link = &options->link;
    bool has_link = link->rtt_ms + link->jitter_ms + link->loss_percent + link->rate_kbit_per_s > 0;
    uint32_t tick_rate = game->tick_rate ? game->tick_rate : FRESHET_TICKS_PER_SECOND;
    return (HostOptions){.sim.seed = options->seed,
                         .sessions = {.plaintext_from_anywhere = true,
                                      .sends_per_second = has_link ? 0 : tick_rate,
                                      .grace = from_seconds(options->grace_seconds)},
                         .drain_time = from_seconds(options->drain_seconds),
                         .backend = test->store};
}

static void check_use(const FreshetTest *test) {
    const Simulation *sim = &test->network->host->sim;
    if (sim->tally.misuses && !test->options.allows_misuse)
        test_fail("the game API was misused: %s", sim->last_misuse.text);
}

FreshetTest *freshet_test_start(const FreshetGame *game, const FreshetTestOptions *options) {
    test_check_linking();
    FreshetTest *test = NEW(FreshetTest);
    Failure failure;
    if (options) test->options = *options;
    test->link_seeds = (Random){test->options.seed};
    test->store = sqlite_backend_open(test->options.data_path, game->id ? game->id : "", &failure);
    if (!test->store) test_fail("cannot open the store: %s", failure.text);
    test->close_store = test->store->close;
    test->store->close = leave_open;
    HostOptions host = host_options(test, game);
    test->network = network_create(game, &host, 0, &failure);
    if (!test->network) test_fail("%s", failure.text);
    check_use(test);
    return test;
}

void freshet_test_end(FreshetTest *test) {
    Network *network = test->network;
    host_stop(network->host);
    check_use(test);
    for (size_t i = 0; i < network->stations.count; i++)
        free(((TestPlayer *)network->stations.items[i]->data)->events.items);
    network_destroy(network);
    test->close_store(test->store);
    arena_free(&test->arena);
    free(test);
}

FreshetServer *freshet_test_server(FreshetTest *test) {
    return &test->network->host->sim;
}

void test_step_before(FreshetTest *test, Micros deadline, const char *awaited) {
    if (test->network->now >= deadline) test_fail("gave up waiting for %s", awaited);
    network_step(test->network);
    if (host_may_stop(test->network->host)) host_stop(test->network->host);
    check_use(test);
}

/* A server that has stopped counts no ticks, but its clients' time goes on. */
void freshet_test_run(FreshetTest *test, uint32_t ticks) {
    const Simulation *sim = freshet_test_server(test);
    Stamp end_tick = sim->universe.tick + ticks;
    Micros end = test->network->now + ticks_duration(ticks, simulation_tick_rate(sim));
    while (sim->stopping ? test->network->now < end : sim->universe.tick < end_tick)
        test_step_before(test, NEVER, NULL);
}

void freshet_test_stop(FreshetTest *test) {
    Host *host = test->network->host;
    if (host->sim.draining) host_release_worlds(host);
    host_drain(host);
    if (host_may_stop(host)) host_stop(host);
    freshet_test_settle(test);
}

void freshet_test_restart(FreshetTest *test, const FreshetGame *game) {
    if (!game) game = freshet_test_server(test)->game;
    Backend sound = *test->store;
    if (!freshet_test_server(test)->stopping) test->store->write = lose_write;
    network_end_host(test->network);
    test->store->write = sound.write;

    Failure failure;
    HostOptions host = host_options(test, game);
    if (!network_start_host(test->network, game, &host, &failure)) test_fail("%s", failure.text);
    freshet_test_settle(test);
}
