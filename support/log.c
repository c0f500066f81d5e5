#include "support/log.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MESSAGE_BYTES_MAX = 512,
    ESCAPE_BYTES = 4
};

static const char *program = "freshet";
static LogLevel lowest_level = LOG_LEVEL_INFO;

void log_set_program(const char *name) {
    program = name;
}

void log_set_level(LogLevel level) {
    lowest_level = level;
}

void log_line(LogLevel level, const char *format, ...) {
    static const char *const labels[] = {"debug: ", "", "warning: ", "error: "};
    if (level < lowest_level) return;

    char message[MESSAGE_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char escaped[MESSAGE_BYTES_MAX * ESCAPE_BYTES];
    char *end = escaped;
    for (const char *at = message; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte < ' ' || byte == 0x7F)
            end += snprintf(end, ESCAPE_BYTES + 1, "\\x%02x", byte);
        else
            *end++ = *at;
    }
    *end = '\0';
    fprintf(stderr, "%s: %s%s\n", program, labels[level], escaped);
}
