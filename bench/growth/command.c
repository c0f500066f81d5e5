#include "bench/growth/growth.h"
#include "bench/growth/ticks.h"
#include "bench/process/commands.h"
#include "bench/process/programs.h"
#include "support/log.h"
#include "support/program/flags.h"
#include "testkit/network.h"

#include <math.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    SETTLING_TICKS = 2 * FRESHET_TICKS_PER_SECOND
};

static double heap_bytes(void) {
#ifdef __GLIBC__
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return NAN;
#endif
}

static void on_tick(FreshetWorld world) {
    Stage *stage = freshet_server_data(world.server);
    if (stage->is_playing && world.id == stage->home.id) stage->row->tick(stage);
}

/* In milliseconds or in MiB. */
static double measure(const GrowthRow *row, size_t size) {
    FreshetGame game = growth_game();
    game.server_data_bytes = sizeof(Stage);
    game.on_tick = on_tick;
    game.can_see = row->can_see;
    Failure failure;
    HostOptions options = {.sim.seed = 1, .sessions.plaintext_from_anywhere = true};
    Network *network = network_create(&game, &options, SECONDS(1), &failure);
    if (!network) give_up("%s", failure.text);

    FreshetServer *server = &network->host->sim;
    Stage *stage = freshet_server_data(server);
    *stage = (Stage){row, size, freshet_home(server), .random = {1}};
    stage->entities =
        allocate(MAX(row->size, row->base_size) + SPARE_ENTITIES, sizeof(FreshetEntity));
    gather_players(network, stage->home, row->size_is_players ? size : row->players);
    if (row->prepare) row->prepare(stage);
    run_ticks(network, SETTLING_TICKS);

    stage->is_playing = true;
    double spent_ms = to_millis(run_ticks(network, row->ticks));
    stage->is_playing = false;
    if (row->weighs_memory) run_ticks(network, SETTLING_TICKS);
    double cost = row->weighs_memory ? heap_bytes() / (1 << 20) : spent_ms;
    if (server->tally.misuses) give_up("%s: %s", row->name, server->last_misuse.text);
    free(stage->entities);
    network_destroy(network);
    return cost;
}

/* Noise only ever adds, so the least of several runs is the truest. */
static bool report_row(const GrowthRow *row, uint32_t runs) {
    double cost = NAN, base_cost = NAN;
    for (uint32_t i = 0; i < (row->weighs_memory ? 1 : runs); i++) {
        base_cost = fmin(base_cost, measure(row, row->base_size));
        cost = fmin(cost, measure(row, row->size));
    }
    double ratio = cost / base_cost;
    printf("| %s | %.2f / %.2f %s | %.2f | %g | %s |\n", row->name, cost, base_cost,
           row->weighs_memory ? "MiB" : "ms", ratio, row->target,
           isnan(ratio)          ? "not measured"
           : ratio > row->target ? "MISSED"
                                 : "met");
    fflush(stdout);
    return !(ratio > row->target);
}

int growth_command(int argc, char **argv) {
    const char *only = "";
    uint32_t runs = 3;
    const Flag flags[] = {
        {"only", "TEXT", "run the rows whose names contain this", .text = &only},
        {"runs", "N", "take the cheapest of this many runs", .count = &runs, .min = 1, .max = 100},
        {0}};
    flags_parse(&(Usage){.program = "freshet-bench growth",
                         .summary = "Measures how the server's cost grows with the game. Exits "
                                    "with 1 if a target is missed.",
                         .flags = flags},
                argc, argv);
    const GrowthRow *row = GROWTH_ROWS;
    while (row->name && !strstr(row->name, only)) row++;
    if (!row->name) usage_error("--only: no row's name contains '%s'", only);

    log_set_level(LOG_LEVEL_WARN);
    puts("| Row | Costs | Ratio | Target | |\n|---|---|---|---|---|");
    bool all_met = true;
    for (; row->name; row++)
        if (strstr(row->name, only)) all_met &= report_row(row, runs);
    return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
