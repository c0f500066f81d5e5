#include "bench/run/command.h"

#include "bench/run/output.h"
#include "bench/run/plan.h"
#include "bench/run/virtual.h"
#include "server/games/nanommo/nanommo.h"
#include "support/log.h"
#include "support/signals.h"

#include <stdio.h>
#include <string.h>

typedef struct BuiltInGame {
    const FreshetGame *game;
    const char *program;
} BuiltInGame;

static const BuiltInGame GAMES[] = {{&nanommo, "freshet-server"}};
#define GAME_NAMES "nanommo"

typedef struct Arguments {
    const char *workload, *game;
    LinkArguments link;
    int64_t players, group_size;
    bool json;
} Arguments;

static void choose_game(Setup *setup, const char *name) {
    for (size_t i = 0; i < COUNT_OF(GAMES); i++) {
        if (strcmp(GAMES[i].game->id, name) != 0) continue;
        setup->game = GAMES[i].game;
        setup->game_name = name;
        setup->program = GAMES[i].program;
        return;
    }
    usage_error("unknown game '%s'; the built-in ones are " GAME_NAMES, name);
}

static void parse_flags(Arguments *given, Setup *setup, int argc, char **argv) {
    const LinkFlags link_flags = link_flags_for(&given->link);
    const Flag flags[] = {
        {"workload", "W", "only one of " WORKLOAD_NAMES, .text = &given->workload},
        {"json", NULL, "print JSON instead of tables", .on = &given->json},
        {"seconds", "S", "the length of each run (60)", .number = &setup->seconds,
         .min = WARM_UP_SECONDS + 1, .max = 600},
        {"game", "NAME", "one of " GAME_NAMES " (nanommo)", .text = &given->game},
        {"players", "N", "bots (the workload's)", .integer = &given->players, .min = 1,
         .max = 3900},
        {"join", "JSON", "join arguments; # stands for the group's number",
         .text = &setup->join_json},
        {"group", "N", "bots in a group (all)", .integer = &given->group_size, .min = 1,
         .max = 3900},
        {0}};
    flags_parse(
        &(Usage){.program = "freshet-bench run",
                 .summary =
                     "Measures what players get on bad networks. With no workload and no link, it\n"
                     "runs them all, with the sweeps and the other checks.",
                 .flags = flags,
                 .more_flags = link_flags.table},
        argc, argv);
    choose_game(setup, given->game);
    setup->players = (uint32_t)given->players;
    setup->group_size = (uint32_t)given->group_size;
    setup->seed = (uint64_t)given->link.seed;
}

static bool run_virtual(Plan *plan, Failure *failure) {
    for (size_t i = 0; i < plan->trials.count && !signals_stop_requested(); i++) {
        Trial *trial = &plan->trials.items[i];
        char label[64];
        snprintf(label, sizeof label, "%s, %s", trial->workload->name, trial->link_name);
        show_progress((double)i / (double)plan->trials.count, label);
        if (!trial_run_virtual(trial, &plan->setup, failure)) return false;
    }
    return true;
}

int run_command(int argc, char **argv) {
    Arguments given = {.game = "nanommo"};
    Plan plan = {.setup.seconds = 60};
    parse_flags(&given, &plan.setup, argc, argv);
    plan_trials(&plan, given.workload, &given.link);

    signals_catch();
    Failure failure;
    bool ran = run_virtual(&plan, &failure);
    show_progress(1, "");
    if (!ran) {
        log_error("%s", failure.text);
    } else if (!signals_stop_requested()) {
        Verdicts verdicts = judge(&plan);
        (given.json ? print_json : print_tables)(&plan, &verdicts);
        free(verdicts.items);
    }
    plan_free(&plan);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
