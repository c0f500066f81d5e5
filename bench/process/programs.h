/* The benchmark's own process, and the programs that it starts. They die with it, however it ends.
 */
#pragma once

#include "support/address.h"
#include "support/clock.h"
#include "support/files.h"

#include <stdio.h>
#include <sys/types.h>
#include <time.h>

#define NODE_NAME "Node.js 18 or later (Debian's nodejs)"

/* Ends the benchmark: quietly after a stop signal, and otherwise as a failure. If a program has
 * ended, its last words are given in place of these, since they explain more. */
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

Address address_or_give_up(const HostPort *name);

/* On stderr, if it is a terminal. A share of 1 erases it. */
void show_progress(double share_done, const char *label);

/* As far as it goes: a socket for each bot is more than the usual 1,024. */
void raise_file_limit(void);

/* Of a thread's or a process's clock. */
Micros cpu_time(clockid_t clock);

/* Beside this program. Where the system does not say where that is, the search path decides. */
Path sibling_program(const char *name);

/* One of bench/scripts, which are installed in share/freshet/bench. */
Path script_path(const char *name);

/* A temporary folder, until programs_stop. */
Path scratch_path(const char *name);

typedef struct Child {
    char name[64];
    pid_t pid; /* 0 once it has ended. */
    int status;
    FILE *log; /* A file and not a pipe, so that it never blocks while we are busy. */
} Child;

/* From its start to its end. A failure quotes its last words. A NULL input is ours. */
bool program_run(const char *const *arguments, FILE *input, Failure *failure);

/* Gives it a state folder of its own. The arguments end at the first NULL. */
Child *program_start(const char *const *arguments);
#define PROGRAM_START(...) program_start((const char *const[]){__VA_ARGS__, NULL})
Path flag(const char *format, ...) PRINTF_LIKE(1);

/* Each waits until the program has logged it: the word after `text`, or where it listens. */
AddressText program_says(Child *program, const char *text);
Address program_address(Child *program);

/* On any free port, with no other flags. */
Address gateway_start(Address server);

/* Gives up if a program has ended, or a signal asks us to stop. */
void programs_check(void);
void programs_stop(void);
