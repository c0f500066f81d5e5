#include "support/flags.h"

#include "support/log.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FLAGS_MAX = 128
};

typedef struct Variable {
    char name[96];
} Variable;

/* Kept, because a program finds some mistakes only after parsing. */
static struct {
    const char *flag;
    Variable variable;
} from_environment[FLAGS_MAX];

static bool mentions_flag(const char *text, const char *name) {
    size_t length = strlen(name);
    for (const char *at = strstr(text, "--"); at; at = strstr(at + 2, "--"))
        if (!strncmp(at + 2, name, length) && at[2 + length] != '-' &&
            !isalnum((unsigned char)at[2 + length]))
            return true;
    return false;
}

void usage_error(const char *format, ...) {
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < FLAGS_MAX; i++) {
        const char *flag = from_environment[i].flag;
        if (!flag || !mentions_flag(text, flag)) continue;
        log_error("%s (%s sets --%s; see --help)", text, from_environment[i].variable.name, flag);
        exit(EXIT_USAGE);
    }
    log_error("%s (see --help)", text);
    exit(EXIT_USAGE);
}

static Variable variable_for(const char *scope, const char *flag) {
    Variable variable;
    snprintf(variable.name, sizeof variable.name, "FRESHET_%.*s%s%s", (int)strcspn(scope, " "),
             scope, *scope ? "_" : "", flag);
    for (char *at = variable.name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return variable;
}

static const char *scope_of(const Usage *usage) {
    const char *dash = strchr(usage->program, '-');
    return usage->scope ? usage->scope : dash ? dash + 1 : usage->program;
}

static void print_flag(const char *name, const char *placeholder, const char *help) {
    char left[80];
    snprintf(left, sizeof left, "--%s %s", name, placeholder ? placeholder : "");
    printf("  %-26s  %s\n", left, help ? help : "");
}

static _Noreturn void print_help(const Usage *usage, const Flag *flags) {
    printf("Usage: %s %s\n\n%s\n\nOptions:\n", usage->program,
           usage->synopsis ? usage->synopsis : "[OPTION]...", usage->summary);
    for (const Flag *flag = flags; flag->name; flag++)
        print_flag(flag->name, flag->placeholder, flag->help);
    print_flag("help", NULL, "print this and exit");
    print_flag("version", NULL, "print the version and exit");
    printf("\nAn option that is not given is taken from the environment: --log-level from\n"
           "%s, or else from FRESHET_LOG_LEVEL, and so on. A switch takes 1 or 0.\n",
           variable_for(scope_of(usage), "log-level").name);
    exit(EXIT_SUCCESS);
}

static _Noreturn void print_version(const Usage *usage) {
    printf("%.*s %s\n", (int)strcspn(usage->program, " "), usage->program, FRESHET_VERSION);
    exit(EXIT_SUCCESS);
}

static double parse_number(const Flag *flag, const char *text) {
    const double exact_max = 0x1p53;
    bool limited = flag->min != 0 || flag->max != 0;
    const char *wanted = flag->integer ? "a whole number" : "a number";
    char *end;
    double value = strtod(text, &end);
    bool valid = end != text && !*end && fabs(value) <= exact_max &&
                 (!flag->integer || value == floor(value));
    if (limited && (!valid || value < flag->min || value > flag->max))
        usage_error("--%s takes %s from %.16g to %.16g, not '%s'", flag->name, wanted, flag->min,
                    flag->max, text);
    if (!valid) usage_error("--%s takes %s, not '%s'", flag->name, wanted, text);
    return value;
}

static void store(const Flag *flag, const char *text) {
    Failure failure;
    if (flag->text) *flag->text = text;
    if (flag->integer) *flag->integer = (int64_t)parse_number(flag, text);
    if (flag->number) *flag->number = parse_number(flag, text);
    if (flag->address && !host_port_parse(text, flag->address, &failure))
        usage_error("--%s: %s", flag->name, failure.text);
}

static bool parse_switch(const Flag *flag, const char *text) {
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(text, words[i])) return i % 2;
    usage_error("--%s is a switch, so it takes 1 or 0, not '%s'", flag->name, text);
}

/* An empty variable counts as unset. */
static bool read_environment(const Usage *usage, const Flag *flag, size_t index) {
    const char *scopes[] = {scope_of(usage), ""};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        Variable variable = variable_for(scopes[i], flag->name);
        const char *text = getenv(variable.name);
        if (!text || !*text) continue;
        from_environment[index].flag = flag->name;
        from_environment[index].variable = variable;
        if (flag->on) *flag->on = parse_switch(flag, text);
        store(flag, text);
        return true;
    }
    return false;
}

static void apply_log_level(const char *name) {
    static const char *const names[] = {"debug", "info", "warn", "error"};
    for (size_t level = 0; level < COUNT_OF(names); level++) {
        if (strcmp(name, names[level]) != 0) continue;
        log_set_level((LogLevel)level);
        return;
    }
    usage_error("--log-level takes debug, info, warn or error, not '%s'", name);
}

static size_t find_flag(const Flag *flags, const char *argument) {
    size_t length = strcspn(argument, "=");
    for (size_t i = 0; flags[i].name; i++)
        if (!strncmp(argument, "--", 2) && strlen(flags[i].name) == length - 2 &&
            !strncmp(flags[i].name, argument + 2, length - 2))
            return i;
    usage_error("unknown flag '%.*s'", (int)length, argument);
}

static size_t append_flags(Flag *flags, size_t count, const Flag *table) {
    for (; table && table->name; table++) {
        assert(count + 2 < FLAGS_MAX);
        flags[count++] = *table;
    }
    return count;
}

void flags_parse(const Usage *usage, int argc, char **argv) {
    log_set_program(usage->program);
    const char *log_level = NULL;
    Flag flags[FLAGS_MAX] = {0};
    size_t count = append_flags(flags, append_flags(flags, 0, usage->flags), usage->more_flags);
    flags[count] =
        (Flag){"log-level", "LEVEL", "debug, info, warn or error (info)", .text = &log_level};

    bool has_operand = false, given[FLAGS_MAX] = {0};
    for (int i = 1; i < argc; i++) {
        const char *argument = argv[i];
        if (!strcmp(argument, "--help") || !strcmp(argument, "-h")) print_help(usage, flags);
        if (!strcmp(argument, "--version")) print_version(usage);
        if (argument[0] != '-') {
            if (!usage->operand || has_operand) usage_error("unexpected argument '%s'", argument);
            *usage->operand = argument;
            has_operand = true;
            continue;
        }
        Flag *flag = &flags[find_flag(flags, argument)];
        const char *equals = strchr(argument, '=');
        given[flag - flags] = true;
        if (flag->on && equals) usage_error("--%s takes no value", flag->name);
        if (!flag->on && !equals && i + 1 == argc) usage_error("--%s needs a value", flag->name);
        if (flag->on)
            *flag->on = true;
        else
            store(flag, equals ? equals + 1 : argv[++i]);
    }
    for (size_t i = 0; flags[i].name; i++)
        if (!given[i] && !read_environment(usage, &flags[i], i) && flags[i].required)
            usage_error("--%s is required", flags[i].name);
    if (log_level) apply_log_level(log_level);
}
