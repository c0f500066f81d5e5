/* What a process was started with: its variables, and the arguments that others can see. */
#pragma once

#include "support/failure.h"

typedef struct Variable {
    char name[128];
} Variable;

/* FRESHET_SERVER_MAX_CLIENTS for "server" and "max-clients". The scope may be empty, and only its
 * first word counts. */
Variable variable_for(const char *scope, const char *flag);

/* Fails on a misspelt variable: one that has the scope's prefix and sets none of `flags`, which
 * ends with NULL, or one that is a letter away from setting one. Any other FRESHET_ variable may be
 * meant for another program. */
bool variables_check(const char *scope, const char *const *flags, Failure *failure);

/* Wipes an argument, or its end, from what `ps` shows. Returns what it said, also when it is asked
 * again, in a copy that lasts as long as the process. */
const char *argument_hide(char *argument);
