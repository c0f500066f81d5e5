#include "bench/run/command.h"

#include "bench/realtime/realtime.h"
#include "bench/report/report.h"
#include "bench/run/output.h"
#include "bench/run/plan.h"
#include "bench/run/virtual.h"
#include "server/games/arena/arena.h"
#include "server/games/nanommo/nanommo.h"
#include "support/log.h"
#include "support/signals.h"

#include <stdio.h>
#include <string.h>

typedef struct BuiltInGame {
    const FreshetGame *game;
    const char *program;
} BuiltInGame;

static const BuiltInGame GAMES[] = {{&nanommo, "freshet-server"}, {&arena_game, "freshet-arena"}};
#define GAME_NAMES "nanommo, arena"

typedef struct Arguments {
    const char *workload, *game, *program, *report;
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

static void choose_program(Setup *setup, const char *path) {
    const char *slash = strrchr(path, '/');
    setup->program = path;
    setup->game_name = slash ? slash + 1 : path;
    setup->realtime = true;
}

static void parse_flags(Arguments *given, Setup *setup, int argc, char **argv) {
    const LinkFlags link_flags = link_flags_for(&given->link);
    const Flag flags[] = {
        {"workload", "W", "only one of " WORKLOAD_NAMES, .text = &given->workload},
        {"json", NULL, "print JSON instead of tables", .on = &given->json},
        {"realtime", NULL, "use real processes and sockets, and compare with virtual time",
         .on = &setup->realtime},
        {"report", "DIR", "also write a page with plots there; needs gnuplot",
         .text = &given->report},
        {"seconds", "S", "the length of each run (60)", .number = &setup->seconds,
         .min = WARM_UP_SECONDS + 1, .max = 600},
        {"game", "NAME", "one of " GAME_NAMES " (nanommo)", .text = &given->game},
        {"program", "PATH", "the server of your own game; implies --realtime",
         .text = &given->program},
        {"players", "N", "bots (the workload's)", .integer = &given->players, .min = 1,
         .max = 3900},
        {"join", "JSON", "join arguments; # stands for the group's number",
         .text = &setup->join_json},
        {"group", "N", "bots in a group (all)", .integer = &given->group_size, .min = 1,
         .max = 3900},
        {"listen", "HOST:PORT", "where the real server listens (a free loopback port)",
         .address = &setup->listen},
        {"via", "HOST:PORT", "a real way to --listen, to use in place of the link",
         .address = &setup->via},
        {0}};
    flags_parse(
        &(Usage){.program = "freshet-bench run",
                 .summary =
                     "Measures what players get on bad networks. With no workload and no link, it\n"
                     "runs them all, with the sweeps and the other checks.",
                 .flags = flags,
                 .more_flags = link_flags.table},
        argc, argv);
    if (given->program && given->game) usage_error("give --game or --program, not both");
    if (given->program)
        choose_program(setup, given->program);
    else
        choose_game(setup, given->game ? given->game : "nanommo");
    setup->players = (uint32_t)given->players;
    setup->group_size = (uint32_t)given->group_size;
    setup->seed = (uint64_t)given->link.seed;
}

static void check_addresses(const Plan *plan) {
    const Setup *setup = &plan->setup;
    if ((setup->listen.port || setup->via.host[0]) && !setup->realtime)
        usage_error("--listen and --via need --realtime");
    if (setup->via.host[0] && !(setup->via.port && setup->listen.port && plan->trials.count == 1))
        usage_error("--via needs a port, --listen with a port, one workload and one link");
}

static bool run_virtual(Plan *plan, Failure *failure) {
    for (size_t i = 0; i < plan->trials.count; i++) {
        Trial *trial = &plan->trials.items[i];
        if (trial->kind == TRIAL_BROWSER) continue;
        show_progress((double)i / (double)plan->trials.count, trial_name(trial).text);
        if (signals_stop_requested() || !trial_run_virtual(trial, &plan->setup, failure))
            return false;
    }
    return true;
}

static bool measure(Plan *plan, Failure *failure) {
    bool measured = (!plan->setup.realtime || plan_run_realtime(plan, failure)) &&
                    (!plan->setup.game || run_virtual(plan, failure));
    show_progress(1, "");
    return measured;
}

static bool publish(const Plan *plan, const Arguments *given, Failure *failure) {
    Verdicts verdicts = judge(plan);
    (given->json ? print_json : print_tables)(plan, &verdicts);
    fflush(stdout);
    bool published = !given->report || report_write(given->report, plan, &verdicts, failure);
    free(verdicts.items);
    return published;
}

int run_command(int argc, char **argv) {
    Arguments given = {0};
    Plan plan = {.setup = {.seconds = 60, .listen.host = DEFAULT_HOST}};
    parse_flags(&given, &plan.setup, argc, argv);
    plan_trials(&plan, given.workload, &given.link);
    check_addresses(&plan);

    signals_catch();
    Failure failure;
    bool done = (!given.report || report_prepare(given.report, &failure)) &&
                measure(&plan, &failure) && publish(&plan, &given, &failure);
    plan_free(&plan);
    if (done || signals_stop_requested()) return EXIT_SUCCESS;
    log_error("%s", failure.text);
    return EXIT_FAILURE;
}
