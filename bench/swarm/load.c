#include "bench/swarm/load.h"

#define CHECK_INTERVAL MILLIS(20)
#define PROGRESS_TIMEOUT SECONDS(20)

static const Address *gateway_of(const Load *load) {
    return load->options.gateway.port ? &load->options.gateway : NULL;
}

bool load_start(Load *load, const LoadOptions *options, Failure *failure) {
    load->options = *options;
    load->probes = probes_start(options->server, gateway_of(load), options->prefix, failure);
    return load->probes;
}

static SwarmOptions swarm_options(const Load *load, uint32_t count) {
    const LoadOptions *options = &load->options;
    return (SwarmOptions){.wire = gateway_of(load) ? &WEB_WIRE : &NATIVE_WIRE,
                          .address = gateway_of(load) ? options->gateway : options->server,
                          .workload = options->workload,
                          .prefix = options->prefix,
                          .walk_op = probes_walk_op(load->probes),
                          .count = count,
                          .seed = options->seed};
}

bool load_fill(Load *load, uint32_t count, Failure *failure) {
    SwarmOptions options = swarm_options(load, count);
    load->swarm = swarm_start(&options, failure);
    if (!load->swarm) return false;
    Micros grew_at = clock_now();
    for (uint32_t playing = 0; playing < count;) {
        if (!probes_play_until(load->probes, clock_now() + CHECK_INTERVAL, failure)) return false;
        SwarmTally tally = swarm_tally(load->swarm);
        if (tally.lost) return fail(failure, "%s", tally.first_loss.text);
        if (tally.playing > playing) grew_at = clock_now();
        playing = tally.playing;
        if (clock_now() - grew_at > PROGRESS_TIMEOUT)
            return fail(failure, "only %u of %u bots could join", playing, count);
    }
    return true;
}

bool load_add_latecomers(Load *load, uint32_t count, Micros within, Failure *failure) {
    SwarmOptions options = swarm_options(load, count);
    options.prefix = LATECOMER_PREFIX;
    options.join_within = within;
    options.seed = random_next(&(Random){options.seed});
    load->latecomers = swarm_start(&options, failure);
    return load->latecomers;
}

Summary load_stop(Load *load, Micros from, Micros to) {
    Orders orders = {0};
    swarm_stop(load->swarm, &orders);
    swarm_stop(load->latecomers, &orders);
    Summary delays_ms =
        load->probes ? probes_delays(load->probes, &orders, from, to) : (Summary){0};
    probes_stop(load->probes);
    free(orders.items);
    *load = (Load){0};
    return delays_ms;
}
