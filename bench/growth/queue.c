/* The cost of each tick while a crowd asks for matches, waits, and is seated. */
#include "bench/growth/ticks.h"
#include "bench/measure/samples.h"
#include "bench/process/commands.h"
#include "bench/process/programs.h"
#include "server/matches/matches.h"
#include "support/log.h"
#include "support/program/flags.h"

#include <math.h>

enum {
    RATE = FRESHET_TICKS_PER_SECOND,
    RATING_GAP = 1000,
    SECONDS_TO_MEET = 10
};

/* Pairs can never fill teams of three, so each try looks at the whole queue. */
static void ask_as_pair(FreshetPlayer player, FreshetValue number) {
    Path pair = flag("%d", (int)number.as.integer / 2);
    freshet_queue(player,
                  &(FreshetMatchRequest){{"trios", 6, 2}, .party = pair.text, .party_size = 2});
}

/* The ratings are evenly spaced, so every table becomes possible after the same wait. */
static void ask_alone(FreshetPlayer player, FreshetValue number) {
    FreshetMode mode = {"doubles", 4, 2, .rating_range = 1,
                        .rating_range_per_second = 3.0 * RATING_GAP / SECONDS_TO_MEET};
    freshet_queue(player, &(FreshetMatchRequest){mode, RATING_GAP * (double)number.as.integer});
}

static void on_seat(FreshetPlayer player) {
    freshet_spawn_avatar(player, "hand", (FreshetPoint){0});
}

typedef struct Phase {
    const char *name;
    const char *command; /* Every client gives it, spread over the phase. */
    unsigned seconds;
} Phase;

static const Phase PHASES[] = {{"Nobody is in the queue", NULL, 3},
                               {"All ask within a second, in pairs for teams of three", "pair", 1},
                               {"They wait, and no table is possible", NULL, 5},
                               {"All ask again within a second, alone and by rating", "alone", 1},
                               {"They wait while their ranges widen", NULL, SECONDS_TO_MEET - 2},
                               {"Every table becomes possible, and they are seated", NULL, 6}};

static void give_commands(const Network *network, const Phase *phase, size_t tick) {
    size_t count = network->stations.count, ticks = (size_t)phase->seconds * RATE;
    for (size_t i = tick; phase->command && i < count; i += ticks)
        if (freshet_client_send(network->stations.items[i]->client, phase->command,
                                freshet_int((int64_t)i)) != FRESHET_OK)
            give_up("a client could not send its command");
}

static bool report_phase(Network *network, const Phase *phase) {
    Samples samples = {0};
    for (size_t tick = 0; tick < (size_t)phase->seconds * RATE; tick++) {
        give_commands(network, phase, tick);
        samples_add(&samples, 0, to_millis(run_ticks(network, 1)));
    }
    Summary ms = samples_summary(&samples, (Window){0, INFINITY});
    MatchesCensus census = matches_census(&network->host->sim);
    bool is_met = ms.max < 1000.0 / RATE;
    printf("| %s | %zu | %zu | %.1f | %.1f | %s |\n", phase->name, census.waiting_players,
           census.running_matches, ms.mean, ms.max, is_met ? "met" : "MISSED");
    fflush(stdout);
    free(samples.items);
    return is_met;
}

int queue_command(int argc, char **argv) {
    uint32_t players = 10000;
    const Flag flags[] = {
        {"players", "N", "in the queue (10000)", .count = &players, .min = 4, .max = PLAYERS_MAX},
        {0}};
    flags_parse(&(Usage){.program = "freshet-bench queue",
                         .summary = "Measures the ticks of a server whose players all wait for "
                                    "matches. Exits with 1 if one takes longer than its time.",
                         .flags = flags},
                argc, argv);
    const FreshetGame game = {
        .id = "queue",
        .kinds = FRESHET_KINDS({.name = "hand"}),
        .commands = FRESHET_COMMANDS({"pair", {.type = FRESHET_INT}, .run = ask_as_pair},
                                     {"alone", {.type = FRESHET_INT}, .run = ask_alone}),
        .on_seat = on_seat};
    log_set_level(LOG_LEVEL_WARN);
    Failure failure;
    HostOptions options = {.players_max = players, .sessions.plaintext_from_anywhere = true};
    Network *network = network_create(&game, &options, SECONDS(1), &failure);
    if (!network) give_up("%s", failure.text);
    gather_players(network, freshet_home(&network->host->sim), players);
    run_ticks(network, 3 * RATE);

    puts("| Phase | Waiting at its end | Matches | Mean tick, ms | Longest | |\n"
         "|---|---|---|---|---|---|");
    bool all_met = true;
    for (size_t i = 0; i < COUNT_OF(PHASES); i++) all_met &= report_phase(network, &PHASES[i]);
    network_destroy(network);
    return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
