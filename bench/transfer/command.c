#include "bench/process/commands.h"

#include "bench/measure/json.h"
#include "bench/process/programs.h"
#include "bench/transfer/trial.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

#include <string.h>
#include <unistd.h>

#define DEBIAN_NATS "/usr/sbin/nats-server" /* Not on an ordinary user's search path. */

static const struct {
    const char *link;
    double p99_ms;
} TARGETS[] = {{"lan", 150}, {"mobile", 1000}};

static const char *client_of(const TransferTrial *trial) {
    return trial->as_browsers ? "browser" : "native";
}

static void print_pause(const TransferTrial *trial) {
    const Summary *pause = &trial->pause_ms;
    printf("%-9s %-8s %9zu %7.0f %7.0f %7.0f %9.0f %9.0f", trial->link->name, client_of(trial),
           pause->count, pause->p50, pause->p99, pause->max, trial->trip_ms.p50,
           trial->trip_ms.p99);
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++)
        if (!strcmp(TARGETS[i].link, trial->link->name))
            printf("  %.0f: %s", TARGETS[i].p99_ms,
                   pause->p99 < TARGETS[i].p99_ms ? "met" : "MISSED");
    putchar('\n');
}

static void print_rush(const TransferTrial *trial) {
    printf(
        "\n%zu players without rest: %.0f transfers a second, with a pause of %.0f ms (p99 %.0f).\n"
        "CPU for each: %.2f ms in the two zones together, %.2f ms in nats-server.\n",
        trial->travellers, trial->transfers_per_s, trial->pause_ms.p50, trial->pause_ms.p99,
        trial->zones_cpu_ms, trial->nats_cpu_ms);
}

static void print_table(const TransferTrial *trials, size_t count) {
    puts(
        "                                   pause, ms         from the command\n"
        "link      client   transfers     p50     p99     max       p50       p99  target for p99");
    for (size_t i = 0; i < count; i++) (trials[i].link ? print_pause : print_rush)(&trials[i]);
}

static void print_json(const TransferTrial *trials, size_t count) {
    FreshetValue *rows = json_items(count);
    for (const TransferTrial *trial = trials; trial < trials + count; trial++)
        rows[trial - trials] = OBJECT(
            NULL, text("link", trial->link ? trial->link->name : NULL),
            text("client", client_of(trial)), number("travellers", (double)trial->travellers),
            number("transfers", (double)trial->pause_ms.count),
            number("transfers_per_s", trial->transfers_per_s), figures("pause_ms", trial->pause_ms),
            figures("trip_ms", trial->trip_ms), number("zones_cpu_ms", trial->zones_cpu_ms),
            number("nats_cpu_ms", trial->nats_cpu_ms));
    json_print(freshet_list(rows, count));
}

int transfer_command(int argc, char **argv) {
    const char *link = NULL, *nats = access(DEBIAN_NATS, X_OK) ? "nats-server" : DEBIAN_NATS;
    uint32_t travellers = 16, rushers = 128;
    int64_t seed = 1;
    double seconds = 20;
    bool json = false;
    const Flag flags[] = {
        {"link", "NAME", "measure the pause only on this link (lan and mobile)", .text = &link},
        {"travellers", "N", "players whose pause is measured, each on a link of its own (16)",
         .count = &travellers, .min = 1, .max = 200},
        {"rush", "N", "players that travel without rest, for transfers a second; 0 for none (128)",
         .count = &rushers, .min = 0, .max = 2000},
        {"seconds", "S", "the length of each measurement (20)", .number = &seconds, .min = 1,
         .max = 3600},
        {"seed", "N", "of the links (1)", .integer = &seed},
        {"nats-server", "PATH", "the program to start", .text = &nats},
        {"json", NULL, "print JSON and not a table", .on = &json},
        {0}};
    const char *summary =
        "Starts a cluster of two zones, and measures the pause that a player sees in a\n"
        "transfer, and how many transfers a second it can make.";
    flags_parse(&(Usage){"freshet-bench transfer", .summary = summary, flags}, argc, argv);
    if (link && !link_catalog_find(link))
        usage_error("unknown link '%s'; there are " LINK_NAMES, link);

    TransferTrial trials[2 * COUNT_OF(TARGETS) + 1];
    size_t count = 0;
    for (; count < 2 * (link ? 1 : COUNT_OF(TARGETS)); count++)
        trials[count] =
            (TransferTrial){nats, link_catalog_find(link ? link : TARGETS[count / 2].link),
                            .as_browsers = count % 2, travellers};
    if (rushers) trials[count++] = (TransferTrial){nats, .travellers = rushers};

    signals_catch();
    raise_file_limit();
    for (size_t i = 0; i < count; i++) {
        trials[i].duration = from_seconds(seconds);
        trials[i].seed = (uint64_t)seed;
        transfer_measure(&trials[i]);
    }
    (json ? print_json : print_table)(trials, count);
    return EXIT_SUCCESS;
}
