#include "bench/process/commands.h"
#include "support/log.h"
#include "support/program/flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv); /* argv[0] is the command's name. */
} Command;

static const Command COMMANDS[] = {
    {"run", "measure freshness and bandwidth on many links", run_command},
    {"battle", "serve the default game with events, for run --realtime", battle_command},
#ifdef FRESHET_CAPACITY
    {"capacity", "measure what 100 to 4,000 players cost", capacity_command},
    {"stage", "serve the default game with idle entities or a pile-up", stage_command},
    {"floor", "measure the CPU of bare socket calls, for capacity", floor_command},
    {"browsers", "measure Chromium on WebTransport and on a WebSocket", browsers_command},
#endif
    {"growth", "measure how cost grows with the size of a game", growth_command},
    {"ranks", "measure the ticks of a server with a large leaderboard", ranks_command},
    {"queue", "measure the ticks of a server with a long queue for matches", queue_command},
    {"transfer", "measure transfers between the zones of a cluster", transfer_command},
    {"bots", "play any game with bots", bots_command},
    {"swarm", "load a running server with thousands of lean bots", swarm_command},
    {"link", "relay UDP or TCP through a simulated bad network", relay_command},
};

static int print_help(void) {
    puts("Usage: freshet-bench COMMAND [OPTION]...\n\n"
         "Shows what players get on bad networks, and what they cost the server.\n\n"
         "Commands:");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        printf("  %-8s  %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    puts("\n'freshet-bench COMMAND --help' lists a command's options.");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    log_set_program("freshet-bench");
    if (argc < 2) usage_error("a command is required");
    const char *word = argv[1];
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) return print_help();
    if (!strcmp(word, "--version")) return puts("freshet-bench " FRESHET_VERSION) < 0;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(word, COMMANDS[i].name)) return COMMANDS[i].run(argc - 1, argv + 1);
    usage_error("unknown %s '%s'", word[0] == '-' ? "flag" : "command", word);
}
