/* What a process was started with: its variables, and the arguments that others can see. */
#pragma once

#include <stdbool.h>

typedef struct Variable {
    char name[128];
} Variable;

/* FRESHET_SERVER_MAX_CLIENTS for "server" and "max-clients". The scope may be empty, and only its
 * first word counts. */
Variable variable_for(const char *scope, const char *flag);

/* Finds a variable that has the scope's prefix, and is neither for one of `flags`, which ends with
 * NULL, nor known to be meant for somebody else. */
bool variable_find_unknown(const char *scope, const char *const *flags, Variable *unknown);

/* Wipes an argument, or its end, from what `ps` shows. Returns what it said, also when it is asked
 * again, in a copy that lasts as long as the process. */
const char *argument_hide(char *argument);
