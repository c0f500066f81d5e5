#include "tests/helpers/scenario.h"

#include "protocol/values/value.h"
#include "support/log.h"

#include <math.h>

/* Keeps a failed test's message from being buried under reports of what it had no time to free. */
static Scenario *volatile running;

Scenario *scenario_start(const ScenarioOptions *options) {
    Scenario *run = running = NEW(Scenario);
    *run = (Scenario){.options = *options, .random = {options->seed}};
    HostOptions host = options->host;
    host.sim.seed = options->seed;
    Failure failure;
    log_set_level(LOG_LEVEL_ERROR + 1); /* Tests read misuse from the host instead. */
    run->network =
        network_create(options->game ? options->game : &sandbox, &host, options->start, &failure);
    cr_assert(run->network, "%s", failure.text);
    run->host = run->network->host;
    run->server = &run->host->sim;
    run->home = freshet_home(run->server);
    return run;
}

void scenario_stop(Scenario *run) {
    network_destroy(run->network);
    for (size_t i = 0; i < run->guests.count; i++) {
        Guest *guest = run->guests.items[i];
        for (size_t j = 0; j < guest->heard.count; j++) value_release(&guest->heard.items[j].value);
        buffer_free(&guest->recorded);
        free(guest->heard.items);
        free(guest->held.items);
        free(guest);
    }
    free(run->guests.items);
    arena_free(&run->arena);
    free(run);
    running = NULL;
}

void scenario_rest(Scenario *run, Micros duration) {
    network_run(run->network, duration);
}

void scenario_step_before(Scenario *run, Micros deadline, Place place) {
    if (scenario_now(run) >= deadline)
        cr_assert_fail("%s:%d: gave up waiting for %s (seed %llu)", place.file, place.line,
                       place.expression, (unsigned long long)run->options.seed);
    network_step(run->network);
}

Station *scenario_add_station(Scenario *run, const FreshetClientOptions *options) {
    LinkOptions link = run->options.link;
    link.seed = random_next(&run->random);
    link.start = scenario_now(run);
    return network_add(run->network, &link, options);
}

Guest *scenario_join(Scenario *run, const char *name) {
    return scenario_join_with(run, &(FreshetClientOptions){.name = name});
}

Guest *scenario_join_with(Scenario *run, const FreshetClientOptions *options) {
    Guest *guest = scenario_add(run, options);
    AWAIT(run, guest_is_playing(guest), SECONDS(20));
    return guest;
}

void scenario_heal(Scenario *run) {
    for (size_t i = 0; i < run->network->stations.count; i++)
        link_reconfigure(run->network->stations.items[i]->link,
                         &(LinkOptions){.rtt_ms = run->options.link.rtt_ms}, scenario_now(run));
}

void scenario_on_act(Scenario *run, void (*on_act)(FreshetPlayer player)) {
    ((Sandbox *)freshet_server_data(run->server))->on_act = on_act;
}

void scenario_call(Scenario *run, void (*callback)(FreshetServer *server, void *data), void *data) {
    Stamp tick = run->host->sim.universe.tick;
    cr_assert(freshet_post(run->server, callback, data));
    AWAIT(run, run->host->sim.universe.tick > tick, SECONDS(1));
}

void scenario_restart_server(Scenario *run) {
    Network *network = run->network;
    const FreshetGame *game = run->host->sim.game;
    HostOptions options = run->host->options;
    Failure failure;
    network_end_host(network);
    cr_assert(network_start_host(network, game, &options, &failure), "%s", failure.text);
    run->host = network->host;
    run->server = &run->host->sim;
    run->home = freshet_home(run->server);
}

const char *scenario_take_misuse(Scenario *run) {
    const char *text = formatted("%s", run->host->sim.last_misuse.text);
    run->host->sim.last_misuse = (Failure){0};
    return text;
}

static FreshetPoint near_spawn(Scenario *run, double radius) {
    FreshetPoint center = run->host->sim.worlds.spawn.point;
    double angle = random_between(&run->random, -M_PI, M_PI);
    double length = radius * sqrt(random_unit(&run->random));
    return AT(round(center.x + length * cos(angle)), round(center.y + length * sin(angle)));
}

void scenario_spawn_dots(Scenario *run, size_t count, double radius) {
    for (size_t i = 0; i < count; i++) freshet_spawn(run->home, "dot", near_spawn(run, radius));
}

void scenario_stir_dots(Scenario *run, double radius) {
    for (size_t i = 0; i < freshet_entity_count(run->home); i++) {
        FreshetEntity entity = freshet_entity_at(run->home, i);
        if (freshet_is(entity, "dot")) freshet_walk_to(entity, near_spawn(run, radius), 0);
    }
}
