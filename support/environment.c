#define _GNU_SOURCE /* NOLINT: for program_invocation_name. */
#include "support/environment.h"

#include "support/buffer.h"
#include "support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

extern char **environ;

/* Patterns of NAME=VALUE that look like one program's own variables, and are not. */
static const char *const meant_for_others[] = {
    /* The shared variables of flags that start with the name of another program. */
    "FRESHET_SERVER_CA=*", "FRESHET_SERVER_FINGERPRINT=*", "FRESHET_CLIENT_RATE=*",
    /* What Kubernetes and Docker's links inject for a service such as freshet-server or
     * freshet-server-admin. */
    "FRESHET_SERVER_PORT=*", "FRESHET_GATEWAY_PORT=*", "FRESHET_CLIENT_PORT=*",
    "FRESHET_SERVER_NAME=*", "FRESHET_GATEWAY_NAME=*", "*_PORT=*://*", "*_PORT_[0-9]*=*",
    "*_SERVICE_HOST=*", "*_SERVICE_PORT*=*", "*_NAME=/*", "*_ENV_*=*"};

Variable variable_for(const char *scope, const char *flag) {
    Variable variable;
    snprintf(variable.name, sizeof variable.name, "FRESHET_%.*s%s%s", (int)strcspn(scope, " "),
             scope, *scope ? "_" : "", flag);
    for (char *at = variable.name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return variable;
}

static bool is_meant_for_others(const char *entry) {
    for (size_t i = 0; i < COUNT_OF(meant_for_others); i++)
        if (!fnmatch(meant_for_others[i], entry, 0)) return true;
    return false;
}

static bool sets_flag(const char *name, const char *scope, const char *const *flags) {
    for (; *flags; flags++)
        if (!strcmp(name, variable_for(scope, *flags).name) ||
            !strcmp(name, variable_for("", *flags).name))
            return true;
    return false;
}

bool variable_find_unknown(const char *scope, const char *const *flags, Variable *unknown) {
    Variable prefix = variable_for(scope, "");
    for (char **entry = environ; entry && *entry; entry++) {
        /* A byte order mark from a file of variables would hide the first of them. */
        const char *name = *entry + byte_order_mark_bytes(text_bytes(*entry));
        if (strncmp(name, prefix.name, strlen(prefix.name)) != 0) continue;
        snprintf(unknown->name, sizeof unknown->name, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (!sets_flag(unknown->name, scope, flags) && !is_meant_for_others(*entry)) return true;
    }
    return false;
}

/* Linux puts the arguments on the stack, between the program's name and its path. Any other text
 * is one that a game made for freshet_main, which may be constant and which `ps` does not show. */
static bool is_on_command_line(const char *text) {
#ifdef __linux__
    return (uintptr_t)text > (uintptr_t)program_invocation_name &&
           (uintptr_t)text < getauxval(AT_EXECFN);
#else
    return true;
#endif
}

typedef struct Hidden {
    const char *argument, *said;
} Hidden;

const char *argument_hide(char *argument) {
    static ARRAY(Hidden) hidden;
    if (!is_on_command_line(argument)) return argument;
    for (size_t i = 0; i < hidden.count; i++)
        if (hidden.items[i].argument == argument) return hidden.items[i].said;
    const char *said = copy_string(argument);
    ARRAY_PUSH(hidden, (Hidden){argument, said});
    memset(argument, 'x', strlen(argument));
    return said;
}
