#include "bench/process/commands.h"

#include "bench/measure/json.h"
#include "bench/process/programs.h"
#include "bench/swarm/probes.h"
#include "bench/swarm/swarm.h"
#include "support/log.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

#include <math.h>
#include <string.h>

#define LATECOMERS_WITHIN SECONDS(5)
#define LATECOMERS_CHECK_INTERVAL MILLIS(50)
#define JOIN_CHECK_INTERVAL MILLIS(20)
#define JOIN_PROGRESS_TIMEOUT SECONDS(20)

enum {
    PREFIX_BYTES_MAX = 20
};

typedef struct Run {
    uint32_t latecomers;
    double warm_up_seconds, seconds;
    bool in_steps;

    SwarmOptions options;
    Probes probes;
    Swarm *swarm, *late_swarm;
    Micros from, to;
    SwarmTally first, last, late;
    double latecomers_seconds; /* NaN unless all of them joined. */
} Run;

/* Whoever drives us reads the server's counters while we wait. */
static void announce_step(const Run *run, const char *name) {
    if (!run->in_steps) return;
    puts(name);
    fflush(stdout);
    getchar();
}

static bool let_bots_in(Run *run, Failure *failure) {
    run->options.walk = run->probes.walk;
    run->options.space = run->probes.space;
    run->swarm = swarm_start(&run->options, failure);
    if (!run->swarm) return false;
    Micros grew_at = clock_now();
    for (uint32_t playing = 0, count = run->options.count; playing < count;) {
        if (!probes_play_until(&run->probes, clock_now() + JOIN_CHECK_INTERVAL, failure))
            return false;
        SwarmTally tally = swarm_tally(run->swarm);
        if (tally.lost) return fail(failure, "%s", tally.first_loss.text);
        if (tally.playing > playing) grew_at = clock_now();
        playing = tally.playing;
        if (clock_now() - grew_at > JOIN_PROGRESS_TIMEOUT)
            return fail(failure, "only %u of %u bots could join", playing, count);
    }
    return true;
}

static bool let_latecomers_in(Run *run, Micros end, Failure *failure) {
    SwarmOptions options = run->options;
    options.count = run->latecomers;
    options.prefix = LATECOMER_PREFIX;
    options.join_within = MIN(LATECOMERS_WITHIN, (end - run->from) * 2 / 3);
    options.seed = random_next(&(Random){options.seed});
    run->late_swarm = swarm_start(&options, failure);
    if (!run->late_swarm) return false;
    while (swarm_tally(run->late_swarm).playing < run->latecomers) {
        Micros now = clock_now();
        if (now >= end) return true;
        if (!probes_play_until(&run->probes, now + LATECOMERS_CHECK_INTERVAL, failure))
            return false;
    }
    run->latecomers_seconds = to_seconds(clock_now() - run->from);
    return true;
}

static bool play(Run *run, Failure *failure) {
    announce_step(run, "joining");
    if (!let_bots_in(run, failure)) return false;
    log_info("%u bots are playing", run->options.count);
    if (!probes_play_until(&run->probes, clock_now() + from_seconds(run->warm_up_seconds), failure))
        return false;

    announce_step(run, "measuring");
    run->from = clock_now();
    run->first = swarm_tally(run->swarm);
    Micros end = run->from + from_seconds(run->seconds);
    if ((run->latecomers && !let_latecomers_in(run, end, failure)) ||
        !probes_play_until(&run->probes, end, failure))
        return false;

    announce_step(run, "measured");
    run->to = clock_now();
    run->last = swarm_tally(run->swarm);
    run->late = swarm_tally(run->late_swarm);
    run->late.lost = 0; /* A latecomer that the server turns away is a result, and not a flaw. */
    return run->in_steps || probes_play_until(&run->probes, run->to + PROBES_AFTERMATH, failure);
}

/* Ends the bots, and returns the update delay in ms. */
static Summary stop(Run *run) {
    Orders orders = {0};
    swarm_stop(run->swarm, &orders);
    swarm_stop(run->late_swarm, &orders);
    /* In steps the bots stop when the time is up, so its last changes cannot be judged. */
    Micros to = run->in_steps ? run->from + from_seconds(run->seconds) - PROBES_AFTERMATH : run->to;
    Summary delays_ms = probes_delays(&run->probes, &orders, run->from, to);
    probes_stop(&run->probes);
    free(orders.items);
    return delays_ms;
}

/* In JSON a flaw is one more result, and otherwise it is a failure. */
static bool report(const Run *run, Summary delays_ms, Failure *failure) {
    const SwarmTally *first = &run->first, *last = &run->last;
    Micros duration = run->to - run->from;
    double bot_seconds = to_seconds(duration) * run->options.count;
    double packets = (double)(last->packets - first->packets) / bot_seconds;
    double bytes = (double)(last->payload_bytes - first->payload_bytes) / bot_seconds;
    bool valid = swarm_kept_up(first, last, duration, failure) &&
                 swarm_kept_up(&(SwarmTally){0}, &run->late, duration, failure);
    if (run->in_steps) {
        json_print(OBJECT(
            NULL, text("flaw", valid ? NULL : failure->text), figures("update_delay_ms", delays_ms),
            number("packets_per_s", packets), number("payload_bytes_per_s", bytes),
            number("latecomers_joined", run->latecomers ? (double)run->late.playing : NAN),
            number("latecomers_seconds", run->latecomers_seconds)));
        return true;
    }
    printf("update delay: p50 %.0f ms, p99 %.0f ms, worst %.0f ms, of %zu changes\n", delays_ms.p50,
           delays_ms.p99, delays_ms.max, delays_ms.count);
    printf("each bot got: %.1f packets and %.0f B of payload a second\n", packets, bytes);
    printf("the bots' CPU: %.3f s/s\n", (double)(last->cpu - first->cpu) / (double)duration);
    if (run->latecomers) printf("latecomers playing: %u\n", run->late.playing);
    return valid || fail_within(failure, "invalid");
}

int swarm_command(int argc, char **argv) {
    HostPort server = {DEFAULT_HOST, DEFAULT_PORT}, gateway = {0};
    const char *workload = "world";
    int64_t seed = 1;
    Run run = {.options = {.prefix = "bot", .count = 1000},
               .warm_up_seconds = 2,
               .seconds = 10,
               .latecomers_seconds = NAN};
    const Flag flags[] = {
        {"server", "HOST:PORT", "the server (" DEFAULT_ADDRESS ")", .address = &server},
        {"gateway", "HOST:PORT", "play as browsers, through this gateway to the server",
         .address = &gateway},
        {"count", "N", "how many, beside 8 that measure the delay (1000)",
         .count = &run.options.count, .min = 1, .max = SWARM_BOTS_MAX},
        {"workload", "W", WORKLOAD_NAMES " (world)", .text = &workload},
        {"seconds", "S", "how long to measure, once all have joined (10)", .number = &run.seconds,
         .min = 0.1, .max = 3600},
        {"warm-up", "S", "how long to play before that (2)", .number = &run.warm_up_seconds,
         .min = 0, .max = 3600},
        {"latecomers", "N", "more bots, which join in the first 5 s of measuring (0)",
         .count = &run.latecomers, .min = 0, .max = SWARM_BOTS_MAX},
        {"steps", NULL, "for scripts: name each step and wait for a line, then print JSON",
         .on = &run.in_steps},
        {"prefix", "TEXT", "what their names start with (bot)", .text = &run.options.prefix},
        {"seed", "N", "for their choices (1)", .integer = &seed, .min = 0, .max = 0x1p53},
        {0}};
    flags_parse(&(Usage){.program = "freshet-bench swarm",
                         .summary = "Loads a running server with bots that walk but keep no "
                                    "replica, and prints the update\ndelay that a few whole "
                                    "clients see among them. It fails if the bots fall behind.",
                         .flags = flags},
                argc, argv);
    if (strlen(run.options.prefix) > PREFIX_BYTES_MAX || strpbrk(run.options.prefix, "\"\\"))
        usage_error("--prefix takes %d bytes at most, and no quote or backslash", PREFIX_BYTES_MAX);
    if (*gateway.host && !gateway.port) usage_error("--gateway needs a port other than 0");
    run.options.wire = gateway.port ? &WEB_WIRE : &NATIVE_WIRE;
    run.options.workload = workload_named(workload);
    run.options.seed = (uint64_t)seed;
    run.options.address = address_or_give_up(gateway.port ? &gateway : &server);

    signals_catch();
    raise_file_limit();
    Failure failure;
    bool played = probes_start(&run.probes, run.options.address, gateway.port, run.options.prefix,
                               &failure) &&
                  play(&run, &failure);
    Summary delays_ms = stop(&run);
    if (played && report(&run, delays_ms, &failure)) return EXIT_SUCCESS;
    log_error("%s", failure.text);
    return EXIT_FAILURE;
}
