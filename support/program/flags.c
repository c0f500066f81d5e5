#include "support/program/flags.h"

#include "support/c_locale.h"
#include "support/files.h"
#include "support/log.h"
#include "support/program/environment.h"
#include "support/program/shared_state.h"
#include "support/system.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FLAGS_MAX = 192
};

/* Kept, because a program finds some mistakes only after parsing. */
static struct {
    const char *flag;
    Variable variable;
} from_environment[FLAGS_MAX];

/* The values that flags point to and that had to be copied. They last as long as the process. */
static ARRAY(char *) copies;

static bool mentions_flag(const char *text, const char *name) {
    size_t length = strlen(name);
    for (const char *at = strstr(text, "--"); at; at = strstr(at + 2, "--"))
        if (!strncmp(at + 2, name, length) && at[2 + length] != '-' &&
            !isalnum((unsigned char)at[2 + length]))
            return true;
    return false;
}

void usage_error(const char *format, ...) {
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    c_vsnprintf(text, sizeof text, format, arguments);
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
    bool is_whole = flag->integer || flag->count;
    const char *wanted = is_whole ? "a whole number" : "a number";
    char *end;
    double value = c_strtod(text, &end);
    bool valid =
        end != text && !*end && fabs(value) <= exact_max && (!is_whole || value == floor(value));
    if (limited && (!valid || value < flag->min || value > flag->max))
        usage_error("--%s takes %s from %.16g to %.16g, not '%s'", flag->name, wanted, flag->min,
                    flag->max, text);
    if (!valid) usage_error("--%s takes %s, not '%s'", flag->name, wanted, text);
    return value;
}

static const char *keep(Buffer *text) {
    buffer_text(text);
    ARRAY_PUSH(copies, (char *)text->data);
    return (const char *)text->data;
}

/* A script or a file of variables that was saved on Windows leaves a carriage return behind. */
static const char *without_line_end(const char *text) {
    size_t length = strlen(text);
    while (length && strchr("\r\n", text[length - 1])) length--;
    if (!text[length]) return text;
    Buffer copy = {0};
    buffer_append(&copy, text, length);
    return keep(&copy);
}

static const char *read_secret(const Flag *flag, const char *path) {
    Buffer line = {0};
    Failure failure;
    if (!file_read_line(path, &line, &failure)) usage_error("--%s: %s", flag->name, failure.text);
    private_file_mark(path);
    return keep(&line);
}

static void store(const Flag *flag, const char *text) {
    Failure failure;
    if (flag->text) *flag->text = flag->names_file ? read_secret(flag, text) : text;
    if (flag->integer) *flag->integer = (int64_t)parse_number(flag, text);
    if (flag->count) *flag->count = (uint32_t)parse_number(flag, text);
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
static bool read_variable(const char *scope, const Flag *flag, size_t index) {
    Variable variable = variable_for(scope, flag->name);
    const char *text = getenv(variable.name);
    if (!text || !*(text = without_line_end(text))) return false;
    /* Nobody sees it in a file of variables, and it would become part of a path or a secret. */
    if (isblank((unsigned char)text[strlen(text) - 1]))
        usage_error("the value of %s ends in a space", variable.name);
    from_environment[index].flag = flag->name;
    from_environment[index].variable = variable;
    if (flag->on) *flag->on = parse_switch(flag, text);
    store(flag, text);
    return true;
}

/* A secret and its file are one setting, and the file's flag comes right after the secret's. */
static void mark_given(const Flag *flags, size_t index, bool *given) {
    given[index] = true;
    if (flags[index].secret) given[index + 1] = true;
    if (flags[index].names_file) given[index - 1] = true;
}

static void read_environment(const char *scope, const Flag *flags, bool *given) {
    for (size_t i = 0; flags[i].name; i++)
        if (!given[i] && read_variable(scope, &flags[i], i)) mark_given(flags, i, given);
}

static void refuse_unknown_variables(const char *scope, const Flag *flags) {
    const char *names[FLAGS_MAX] = {0};
    for (size_t i = 0; flags[i].name; i++) names[i] = flags[i].name;
    Failure failure;
    if (!variables_check(scope, names, &failure)) usage_error("%s", failure.text);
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

static Flag file_flag_for(const Flag *secret) {
    Buffer name = {0};
    buffer_printf(&name, "%s-file", secret->name);
    return (Flag){keep(&name), "FILE", "the same, read from a file", .text = secret->text,
                  .names_file = true};
}

static size_t append_flags(Flag *flags, size_t count, const Flag *table) {
    for (; table && table->name; table++) {
        assert(count + 3 < FLAGS_MAX);
        flags[count++] = *table;
        if (table->secret) flags[count++] = file_flag_for(table);
    }
    return count;
}

static void read_arguments(const Usage *usage, const Flag *flags, int argc, char **argv,
                           bool *given) {
    bool has_operand = false;
    for (int i = 1; i < argc; i++) {
        const char *argument = argv[i];
        if (!strcmp(argument, "--help") || !strcmp(argument, "-h")) print_help(usage, flags);
        if (!strcmp(argument, "--version")) print_version(usage);
        if (argument[0] != '-') {
            if (!usage->operand || has_operand) usage_error("unexpected argument '%s'", argument);
            *usage->operand = without_line_end(argument);
            has_operand = true;
            continue;
        }
        size_t index = find_flag(flags, argument);
        const Flag *flag = &flags[index];
        char *equals = strchr(argv[i], '=');
        mark_given(flags, index, given);
        if (flag->on && equals) usage_error("--%s takes no value", flag->name);
        if (!flag->on && !equals && i + 1 == argc) usage_error("--%s needs a value", flag->name);
        if (flag->on) {
            *flag->on = true;
            continue;
        }
        char *value = equals ? equals + 1 : argv[++i];
        store(flag, without_line_end(flag->secret ? argument_hide(value) : value));
    }
}

void flags_parse(const Usage *usage, int argc, char **argv) {
    log_set_program(usage->program);
    memset(from_environment, 0, sizeof from_environment);
    const char *log_level = "info";
    Flag flags[FLAGS_MAX] = {0};
    size_t count = append_flags(flags, append_flags(flags, 0, usage->flags), usage->more_flags);
    flags[count] =
        (Flag){"log-level", "LEVEL", "debug, info, warn or error (info)", .text = &log_level};

    bool given[FLAGS_MAX] = {0};
    void *before = c_locale_enter(); /* In Turkish, "listen" has no capital I. */
    read_arguments(usage, flags, argc, argv, given);
    refuse_unknown_variables(scope_of(usage), flags);
    read_environment(scope_of(usage), flags, given);
    read_environment("", flags, given);
    c_locale_leave(before);
    for (size_t i = 0; flags[i].name; i++)
        if (flags[i].required && !given[i]) usage_error("--%s is required", flags[i].name);
    apply_log_level(log_level);
}
