#include "bench/commands.h"

#include "bench/process/resources.h"
#include "bench/transfer/trial.h"
#include "protocol/values/json.h"
#include "support/log.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEBIAN_NATS "/usr/sbin/nats-server" /* Not on an ordinary user's search path. */

typedef struct PauseTarget {
    const char *link;
    double p99_ms;
} PauseTarget;

static const PauseTarget TARGETS[] = {{"lan", 150}, {"mobile", 1000}};

typedef struct Request {
    const char *link, *nats_program;
    int64_t travellers, rushers, seed;
    double seconds;
    bool json;
} Request;

typedef ARRAY(TransferTrial) TransferTrials;

static void parse_flags(Request *request, int argc, char **argv) {
    const Flag flags[] = {
        {"link", "NAME", "measure the pause only on this link (lan and mobile)",
         .text = &request->link},
        {"travellers", "N", "players whose pause is measured, each on a link of its own (16)",
         .integer = &request->travellers, .min = 1, .max = 200},
        {"rush", "N", "players that travel without rest, for transfers a second; 0 for none (128)",
         .integer = &request->rushers, .min = 0, .max = 2000},
        {"seconds", "S", "the length of each measurement (20)", .number = &request->seconds,
         .min = 1, .max = 3600},
        {"seed", "N", "of the links (1)", .integer = &request->seed},
        {"nats-server", "PATH", "the program to start", .text = &request->nats_program},
        {"json", NULL, "print JSON and not a table", .on = &request->json},
        {.name = NULL},
    };
    const Usage usage = {
        .program = "freshet-bench transfer",
        .summary = "Starts a cluster of two zones, and measures the pause that a player sees in a\n"
                   "transfer, and how many transfers a second it can make.",
        .flags = flags,
    };
    flags_parse(&usage, argc, argv);
    if (request->link && !link_catalog_find(request->link))
        usage_error("unknown link '%s'; there are %s", request->link, link_catalog_names().text);
}

static TransferTrials plan(const Request *request) {
    TransferTrials trials = {0};
    TransferTrialOptions options = {.nats_program = request->nats_program,
                                    .travellers = (size_t)request->travellers,
                                    .duration = from_seconds(request->seconds),
                                    .seed = (uint64_t)request->seed};
    for (size_t i = 0; i < (request->link ? 1 : COUNT_OF(TARGETS)); i++) {
        options.link = link_catalog_find(request->link ? request->link : TARGETS[i].link);
        for (int browser = 0; browser <= 1; browser++) {
            options.as_browsers = browser;
            ARRAY_PUSH(trials, (TransferTrial){.options = options});
        }
    }
    options.link = NULL;
    options.as_browsers = false;
    options.travellers = (size_t)request->rushers;
    if (request->rushers) ARRAY_PUSH(trials, (TransferTrial){.options = options});
    return trials;
}

/* 0 for none. */
static double target_ms(const TransferTrial *trial) {
    for (size_t i = 0; trial->options.link && i < COUNT_OF(TARGETS); i++)
        if (!strcmp(TARGETS[i].link, trial->options.link->name)) return TARGETS[i].p99_ms;
    return 0;
}

static const char *client_of(const TransferTrial *trial) {
    return trial->options.as_browsers ? "browser" : "native";
}

static void print_pause(const TransferTrial *trial) {
    const Summary *pause = &trial->pause_ms;
    printf("%-9s %-8s %9zu %7.0f %7.0f %7.0f %9.0f %9.0f", trial->options.link->name,
           client_of(trial), pause->count, pause->p50, pause->p99, pause->max, trial->trip_ms.p50,
           trial->trip_ms.p99);
    double target = target_ms(trial);
    if (target > 0) printf("  %.0f: %s", target, pause->p99 < target ? "met" : "MISSED");
    putchar('\n');
}

static void print_rush(const TransferTrial *trial) {
    printf(
        "\n%zu players without rest: %.0f transfers a second, with a pause of %.0f ms (p99 %.0f).\n"
        "CPU for each: %.2f ms in the two zones together, %.2f ms in nats-server.\n",
        trial->options.travellers, trial->transfers_per_s, trial->pause_ms.p50, trial->pause_ms.p99,
        trial->zones_cpu_ms, trial->nats_cpu_ms);
}

static void print_table(const TransferTrials *trials) {
    puts(
        "                                   pause, ms         from the command\n"
        "link      client   transfers     p50     p99     max       p50       p99  target for p99");
    for (size_t i = 0; i < trials->count; i++)
        (trials->items[i].options.link ? print_pause : print_rush)(&trials->items[i]);
}

#define NUMBER(key, number) freshet_named(key, freshet_number(number))
#define SUMMARY(key, summary)                                                                      \
    freshet_named(key,                                                                             \
                  FRESHET_STRUCT_OF(NUMBER("p50", (summary).p50), NUMBER("p99", (summary).p99),    \
                                    NUMBER("max", (summary).max)))

static void print_json(const TransferTrials *trials) {
    Buffer json = {0};
    for (const TransferTrial *trial = trials->items; trial < trials->items + trials->count;
         trial++) {
        const NamedLink *link = trial->options.link;
        buffer_append_text(&json, json.size ? ",\n " : "[");
        json_write(&json,
                   FRESHET_STRUCT_OF(
                       freshet_named("link", freshet_string(link ? link->name : NULL)),
                       freshet_named("client", freshet_string(client_of(trial))),
                       NUMBER("travellers", (double)trial->options.travellers),
                       NUMBER("transfers", (double)trial->pause_ms.count),
                       NUMBER("transfers_per_s", trial->transfers_per_s),
                       SUMMARY("pause_ms", trial->pause_ms), SUMMARY("trip_ms", trial->trip_ms),
                       NUMBER("zones_cpu_ms", trial->zones_cpu_ms),
                       NUMBER("nats_cpu_ms", trial->nats_cpu_ms)));
    }
    printf("%s]\n", buffer_text(&json));
    buffer_free(&json);
}

int transfer_command(int argc, char **argv) {
    Request request = {.nats_program = access(DEBIAN_NATS, X_OK) ? "nats-server" : DEBIAN_NATS,
                       .travellers = 16,
                       .rushers = 128,
                       .seed = 1,
                       .seconds = 20};
    parse_flags(&request, argc, argv);
    signals_catch();
    raise_file_limit();

    TransferTrials trials = plan(&request);
    Failure failure;
    bool measured = true;
    for (size_t i = 0; measured && i < trials.count; i++)
        measured = transfer_measure(&trials.items[i], &failure);
    if (measured) (request.json ? print_json : print_table)(&trials);
    free(trials.items);
    if (measured || signals_stop_requested()) return EXIT_SUCCESS;
    log_error("%s", failure.text);
    return EXIT_FAILURE;
}
