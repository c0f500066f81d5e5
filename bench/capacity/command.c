/* The flags are read here, as those of every command are. bench/scripts/capacity does the rest. */
#include "bench/measure/json.h"
#include "bench/process/commands.h"
#include "bench/process/programs.h"
#include "bench/swarm/swarm.h"
#include "support/program/flags.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char SUMMARY[] =
    "Measures what players cost, with real processes and sockets on loopback. With no\n"
    "workload it runs every standard row, which takes minutes and wants a quiet machine.\n"
    "It needs Node.js.\n\n"
    "In crowd all players see each other, and in world they are spread out. dense is world,\n"
    "sized to the density of 4,000 players. In rush, twice as many again join within 5 s,\n"
    "and in pile they do so on one spawn point. idle adds 50,000 entities that never change.\n"
    "threads is world with --threads 2. vast is dense at 5 sends a second, for 10,000 players.\n"
    "world-can-see and crowd-can-see give the game a can_see that hides no player.";

static FreshetValue workload_value(const char *name) {
    const Workload *workload = workload_named(name);
    return OBJECT(name, number("worldSize", workload->world_size),
                  number("viewRadius", workload->view_radius),
                  number("roamUnits", workload->roam_units),
                  number("intervalMs", to_millis(workload->interval)));
}

int capacity_command(int argc, char **argv) {
    const char *workload = NULL, *system = NULL, *colyseus = NULL, *report = NULL;
    int64_t players = 0, runs = 0;
    double seconds = 7;
    bool json = false;
    const Flag flags[] = {
        {"workload", "W,...", "only these, of those above", .text = &workload},
        {"players", "N", "in place of that workload's standard counts", .integer = &players,
         .min = 1, .max = SWARM_BOTS_MAX},
        {"runs", "N", "of each row (1; the standard world 4000 has 5)", .integer = &runs, .min = 1,
         .max = 100},
        {"system", "S", "only one of native, gateway, docs, tuned; the last two are Colyseus",
         .text = &system},
        {"colyseus", "DIR", "compare with the game in a checkout's bench/colyseus",
         .text = &colyseus},
        {"seconds", "S", "how long each row is measured, after a warm-up (7)", .number = &seconds,
         .min = 2, .max = 600},
        {"json", NULL, "print JSON instead of tables", .on = &json},
        {"report", "DIR", "also write the JSON and plots there; needs gnuplot", .text = &report},
        {0}};
    flags_parse(&(Usage){.program = "freshet-bench capacity", .summary = SUMMARY, .flags = flags},
                argc, argv);

    Buffer settings = {0};
    json_finish(&settings,
                OBJECT(NULL, text("workload", workload), text("system", system),
                       text("colyseus", colyseus), text("report", report),
                       number("players", (double)players), number("runs", (double)runs),
                       number("seconds", seconds), freshet_named("json", freshet_bool(json)),
                       number("botsMax", SWARM_BOTS_MAX),
                       OBJECT("programs", text("server", sibling_program("freshet-server").text),
                              text("gateway", sibling_program("freshet-gateway").text),
                              text("bench", sibling_program("freshet-bench").text)),
                       OBJECT("workloads", workload_value("crowd"), workload_value("world"))));
    execlp("node", "node", script_path("capacity/main.js").text, buffer_text(&settings),
           (char *)NULL);
    buffer_free(&settings);
    give_up("capacity needs " NODE_NAME ": cannot run node: %s", strerror(errno));
}
