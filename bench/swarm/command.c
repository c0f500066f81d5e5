#include "bench/swarm/command.h"

#include "bench/process/resources.h"
#include "bench/swarm/load.h"
#include "support/flags.h"
#include "support/log.h"
#include "support/signals.h"

#include <stdio.h>
#include <string.h>

#define WARM_UP SECONDS(2)

enum {
    PREFIX_BYTES_MAX = 20
};

typedef struct Stretch {
    Micros from, to;
    SwarmTally first, last;
} Stretch;

static bool play(Load *load, uint32_t count, Micros duration, Stretch *stretch, Failure *failure) {
    if (!load_fill(load, count, failure)) return false;
    log_info("%u bots are playing", count);
    if (!probes_play_until(load->probes, clock_now() + WARM_UP, failure)) return false;
    stretch->from = clock_now();
    stretch->first = swarm_tally(load->swarm);
    if (!probes_play_until(load->probes, stretch->from + duration, failure)) return false;
    stretch->to = clock_now();
    stretch->last = swarm_tally(load->swarm);
    return probes_play_until(load->probes, stretch->to + PROBES_AFTERMATH, failure);
}

static bool report(const Stretch *stretch, Summary delays_ms, Failure *failure) {
    const SwarmTally *first = &stretch->first, *last = &stretch->last;
    Micros duration = stretch->to - stretch->from;
    double bot_seconds = to_seconds(duration) * MAX(last->playing, 1);
    printf("update delay: p50 %.0f ms, p99 %.0f ms, worst %.0f ms, of %zu changes\n", delays_ms.p50,
           delays_ms.p99, delays_ms.max, delays_ms.count);
    printf("each bot got: %.1f packets and %.0f B of payload a second\n",
           (double)(last->packets - first->packets) / bot_seconds,
           (double)(last->payload_bytes - first->payload_bytes) / bot_seconds);
    printf("the bots' CPU: %.3f s/s\n", (double)(last->cpu - first->cpu) / (double)duration);
    return swarm_kept_up(first, last, duration, failure) || fail_within(failure, "invalid");
}

int swarm_command(int argc, char **argv) {
    HostPort server = {DEFAULT_HOST, DEFAULT_PORT}, gateway = {0};
    const char *workload = "world", *prefix = "bot";
    int64_t count = 1000, seed = 1;
    double seconds = 10;
    const Flag flags[] = {
        {"server", "HOST:PORT", "the server (" DEFAULT_ADDRESS ")", .address = &server},
        {"gateway", "HOST:PORT", "play as browsers, through this gateway to the server",
         .address = &gateway},
        {"count", "N", "how many, beside 8 that measure the delay (1000)", .integer = &count,
         .min = 1, .max = SWARM_BOTS_MAX},
        {"workload", "W", WORKLOAD_NAMES " (world)", .text = &workload},
        {"seconds", "S", "how long to measure, once all have joined (10)", .number = &seconds,
         .min = 0.1, .max = 3600},
        {"prefix", "TEXT", "what their names start with (bot)", .text = &prefix},
        {"seed", "N", "for their choices (1)", .integer = &seed, .min = 0, .max = 0x1p53},
        {0}};
    flags_parse(&(Usage){.program = "freshet-bench swarm",
                         .summary = "Loads a running server with bots that walk but keep no "
                                    "replica, and prints the update\ndelay that a few whole "
                                    "clients see among them. It fails if the bots fall behind.",
                         .flags = flags},
                argc, argv);
    if (strlen(prefix) > PREFIX_BYTES_MAX || strpbrk(prefix, "\"\\"))
        usage_error("--prefix takes %d bytes at most, and no quote or backslash", PREFIX_BYTES_MAX);
    if (*gateway.host && !gateway.port) usage_error("--gateway needs a port other than 0");
    LoadOptions options = {
        .workload = workload_named(workload), .prefix = prefix, .seed = (uint64_t)seed};

    signals_catch();
    raise_file_limit();
    Load load = {0};
    Stretch stretch = {0};
    Failure failure;
    bool played = address_resolve(&server, &options.server, &failure) &&
                  (!gateway.port || address_resolve(&gateway, &options.gateway, &failure)) &&
                  load_start(&load, &options, &failure) &&
                  play(&load, (uint32_t)count, from_seconds(seconds), &stretch, &failure);
    Summary delays_ms = load_stop(&load, stretch.from, stretch.to);
    if (played && report(&stretch, delays_ms, &failure)) return EXIT_SUCCESS;
    log_error("%s", failure.text);
    return EXIT_FAILURE;
}
