/* Command lines, from a table that also writes --help.
 *
 * A flag that is not given comes from the environment: the server's --max-clients from
 * FRESHET_SERVER_MAX_CLIENTS, or else from FRESHET_MAX_CLIENTS. So programs can share one file of
 * variables, and still differ where they must. A misspelt variable is a mistake. */
#pragma once

#include "support/address.h"
#include "support/memory.h"

#include <stddef.h>

enum {
    EXIT_USAGE = 2
};

/* Exactly one target is set. What it holds beforehand is the default. */
typedef struct Flag {
    const char *name;        /* Without dashes. NULL ends the table. */
    const char *placeholder; /* Such as "N", for --help. */
    const char *help;
    bool *on;
    const char **text;
    int64_t *integer;
    uint32_t *count; /* Its limits must fit. */
    double *number;
    HostPort *address;
    double min, max; /* Of an integer or a number; both 0 for no limits. */
    bool required;
    /* For a text that other users must not see. It is wiped from the command line that `ps` shows,
     * and can also come from a file, with --NAME-file or that flag's variables. */
    bool secret;
    bool names_file; /* Set by flags_parse, on the flag that it adds for a secret. */
} Flag;

typedef ARRAY(Flag) Flags;

typedef struct Usage {
    const char *program;  /* Such as "freshet-bench run". */
    const char *scope;    /* Of its own variables (the word after "freshet-"). */
    const char *synopsis; /* What follows the program on the usage line ("[OPTION]..."). */
    const char *summary;
    const Flag *flags;
    const Flag *more_flags; /* A table that several programs share, or NULL. */
    const char **operand;   /* Takes the one argument that is not a flag; NULL allows none. */
} Usage;

/* Takes `--name value` and `--name=value`, from argv[1] on. Exits with 0 after --help or --version,
 * and with EXIT_USAGE after a mistake. Handles --log-level, and names the program in the log. */
void flags_parse(const Usage *usage, int argc, char **argv);

/* Logs one line and exits with EXIT_USAGE. If it mentions a --flag that came from the environment,
 * the variable is named. */
_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1);
