#include "bench/process/commands.h"

#include "bench/process/programs.h"
#include "bench/realtime/realtime.h"
#include "bench/run/output.h"
#include "bench/run/plan.h"
#include "bench/run/virtual.h"
#include "server/games/arena/arena.h"
#include "server/games/nanommo/nanommo.h"
#include "server/games/summit/summit.h"
#include "support/program/signals.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define GAME_NAMES "nanommo, arena, summit"

typedef struct Arguments {
    Selection selection;
    const char *game, *report;
    LinkArguments link;
    int64_t jobs;
    bool json;
} Arguments;

static void choose_game(Setup *setup, const char *name) {
    static const Setup BUILT_IN[] = {{&nanommo, "nanommo", "freshet-server"},
                                     {&arena_game, "arena", "freshet-arena"},
                                     {&summit_game, "summit", "freshet-summit"}};
    const Setup *found = BUILT_IN;
    while (strcmp(found->game_name, name) != 0)
        if (++found == BUILT_IN + COUNT_OF(BUILT_IN))
            usage_error("unknown game '%s'; the built-in ones are " GAME_NAMES, name);
    setup->game = found->game;
    setup->game_name = name;
    setup->program = found->program;
}

static void choose_workload(Selection *selection, const Setup *setup) {
    bool is_summit = setup->game == &summit_game;
    if (is_summit && !selection->workload) selection->workload = "climb";
    if (!is_summit && selection->workload && workload_named(selection->workload)->climbs)
        usage_error("the workload climb needs --game summit");
    /* The observers need places beside the players. */
    summit_match_size = CLIMBERS_MAX;
}

static void parse_flags(Arguments *given, Setup *setup, int argc, char **argv) {
    const LinkFlags link_flags = link_flags_for(&given->link);
    const Flag flags[] = {
        {"workload", "W", "only one of " WORKLOAD_NAMES, .text = &given->selection.workload},
        {"only", "PART", "only one of " PART_NAMES, .text = &given->selection.only},
        {"sweep", "N", "this many random links, from --seed on",
         .integer = &given->selection.random_links, .min = 1, .max = 2000},
        {"events", "PERCENT", "also send reliable events at this share of the link's rate",
         .number = &given->selection.event_percent, .min = 0.01, .max = 1000},
        {"event-bytes", "N", "the size of each (40 to 1000, for 20 a second)",
         .integer = &given->selection.event_bytes, .min = EVENT_BYTES_MIN, .max = EVENT_BYTES_MAX},
        {"lean", NULL, "leave out the relay, the talker and position errors, as --sweep does",
         .on = &given->selection.lean},
        {"jobs", "N", "runs at a time, in virtual time (one for each core)",
         .integer = &given->jobs, .min = 1, .max = 256},
        {"json", NULL, "print JSON instead of tables", .on = &given->json},
        {"realtime", NULL, "use real processes and sockets, and compare with virtual time",
         .on = &setup->realtime},
        {"report", "DIR", "also write a page with plots there; needs gnuplot",
         .text = &given->report},
        {"seconds", "S", "the length of each run (60)", .number = &setup->seconds,
         .min = WARM_UP_SECONDS + 1, .max = 600},
        {"game", "NAME", "one of " GAME_NAMES " (nanommo)", .text = &given->game},
        {"program", "PATH", "the server of your own game; implies --realtime",
         .text = &setup->program},
        {"players", "N", "bots (the workload's)", .count = &setup->players, .min = 1, .max = 3900},
        {"join", "JSON", "join arguments; # stands for the group's number",
         .text = &setup->join_json},
        {"group", "N", "bots in a group (all)", .count = &setup->group_size, .min = 1, .max = 3900},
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
    if (setup->program && given->game) usage_error("give --game or --program, not both");
    if (setup->program) {
        const char *slash = strrchr(setup->program, '/');
        setup->game_name = slash ? slash + 1 : setup->program;
        setup->realtime = true;
    } else {
        choose_game(setup, given->game ? given->game : "nanommo");
    }
    choose_workload(&given->selection, setup);
    setup->seed = (uint64_t)given->link.seed;
}

static void check_addresses(const Plan *plan) {
    const Setup *setup = &plan->setup;
    if ((setup->listen.port || setup->via.host[0]) && !setup->realtime)
        usage_error("--listen and --via need --realtime");
    if (setup->via.host[0] && !(setup->via.port && setup->listen.port && plan->trials.count == 1))
        usage_error("--via needs a port, --listen with a port, one workload and one link");
}

int run_command(int argc, char **argv) {
    Arguments given = {.jobs = MAX(sysconf(_SC_NPROCESSORS_ONLN), 1)};
    Plan plan = {.setup = {.seconds = STANDARD_SECONDS, .listen.host = DEFAULT_HOST}};
    parse_flags(&given, &plan.setup, argc, argv);
    plan_trials(&plan, &given.selection, &given.link);
    check_addresses(&plan);

    signals_catch();
    Failure failure;
    if (given.report && !report_prepare(given.report, &failure)) give_up("%s", failure.text);
    if (plan.setup.realtime) plan_run_realtime(&plan);
    if (plan.setup.game && !plan_run_virtual(&plan, (size_t)given.jobs, &failure))
        give_up("%s", failure.text);
    show_progress(1, "");

    Verdicts verdicts = judge(&plan);
    Buffer out = {0};
    (given.json ? write_json : write_tables)(&out, &plan, &verdicts);
    fputs(buffer_text(&out), stdout);
    fflush(stdout);
    buffer_free(&out);
    if (given.report && !report_write(given.report, &plan, &verdicts, &failure))
        give_up("%s", failure.text);
    free(verdicts.items);
    plan_free(&plan);
    return EXIT_SUCCESS;
}
