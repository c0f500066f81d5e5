#define _GNU_SOURCE /* NOLINT: for program_invocation_name. */
#include "support/program/environment.h"

#include "support/buffer.h"
#include "support/memory.h"
#include "support/system.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

extern char **environ;

enum {
    DISTINCT_FLAG_BYTES_MIN = 4 /* A shorter name is one slip away from too many others. */
};

/* Patterns of NAME=VALUE that look like one program's own variables, and are not. */
static const char *const meant_for_others[] = {
    /* The shared variables of flags that start with the name of another program. */
    "FRESHET_SERVER_CA=*", "FRESHET_SERVER_FINGERPRINT=*", "FRESHET_CLIENT_RATE=*",
    /* The client's and the benchmark's, which differ in one letter. */
    "FRESHET_NAME=*", "FRESHET_GAME=*",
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
        if (pattern_matches(meant_for_others[i], entry)) return true;
    return false;
}

static bool sets_flag(const char *name, const char *scope, const char *const *flags) {
    for (; *flags; flags++)
        if (!strcmp(name, variable_for(scope, *flags).name) ||
            !strcmp(name, variable_for("", *flags).name))
            return true;
    return false;
}

/* One letter is missing, added or wrong, or two neighbours are swapped. */
static bool is_one_slip_from(const char *typed, const char *meant) {
    for (; *typed && *typed == *meant; typed++) meant++;
    if (!*typed || !*meant) return strlen(typed) + strlen(meant) == 1;
    return !strcmp(typed, meant + 1) || !strcmp(typed + 1, meant) ||
           !strcmp(typed + 1, meant + 1) ||
           (typed[0] == meant[1] && typed[1] == meant[0] && !strcmp(typed + 2, meant + 2));
}

static bool find_similar(const char *name, const char *scope, const char *const *flags,
                         Variable *meant) {
    for (; *flags; flags++) {
        *meant = variable_for(scope, *flags);
        if (is_one_slip_from(name, meant->name)) return true;
        *meant = variable_for("", *flags);
        if (strlen(*flags) >= DISTINCT_FLAG_BYTES_MIN && is_one_slip_from(name, meant->name))
            return true;
    }
    return false;
}

bool variables_check(const char *scope, const char *const *flags, Failure *failure) {
    /* The commands of one program share a prefix, and none of them knows the others' flags. */
    bool owns_prefix = !strchr(scope, ' ');
    Variable prefix = variable_for(scope, ""), typed, meant;
    for (char **entry = environ; entry && *entry; entry++) {
        snprintf(typed.name, sizeof typed.name, "%.*s", (int)strcspn(*entry, "="), *entry);
        /* A byte order mark from a file of variables would hide the first of them. */
        const char *name = typed.name + byte_order_mark_bytes(text_bytes(typed.name));
        if (sets_flag(typed.name, scope, flags) || is_meant_for_others(*entry)) continue;
        if (sets_flag(name, scope, flags))
            return fail(failure, "unknown variable '%s': it starts with a byte order mark", name);
        if (find_similar(name, scope, flags, &meant))
            return fail(failure, "unknown variable '%s'; did you mean %s?", name, meant.name);
        if (owns_prefix && !strncmp(name, prefix.name, strlen(prefix.name)))
            return fail(failure, "unknown variable '%s'", name);
    }
    return true;
}

/* Linux puts the arguments on the stack, between the program's name and its path. Any other text
 * is one that a game made for freshet_main, which may be constant and which `ps` does not show. */
static bool is_on_command_line(const char *text) {
#ifdef __linux__
    return (uintptr_t)text > (uintptr_t)program_invocation_name &&
           (uintptr_t)text < getauxval(AT_EXECFN);
#else
    (void)text;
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
