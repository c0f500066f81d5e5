#include "support/log.h"

#include "support/c_locale.h"
#include "support/rate_limit.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define REPORT_INTERVAL SECONDS(1)

enum {
    MESSAGE_BYTES_MAX = 1024,
    ESCAPE_BYTES = 4, /* At most, for each byte. */
    LINES_PER_SECOND = 50,
    LINES_BURST = 1000
};

static const char *program = "freshet";
static LogLevel lowest_level = LOG_LEVEL_INFO;

/* Each level has its own limit, so that a flood of chatter hides no error. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static RateLimit limits[LOG_LEVEL_ERROR + 1];
static uint64_t dropped, dropped_reported;
static Micros reported_at = LONG_AGO;

void log_set_program(const char *name) {
    program = name;
}

void log_set_level(LogLevel level) {
    lowest_level = level;
}

uint64_t log_dropped_count(void) {
    pthread_mutex_lock(&lock);
    uint64_t count = dropped;
    pthread_mutex_unlock(&lock);
    return count;
}

static void report_dropped(void) {
    pthread_mutex_lock(&lock);
    uint64_t count = dropped - dropped_reported;
    if (count && clock_now() - reported_at >= REPORT_INTERVAL) {
        fprintf(stderr, "%s: warning: the log's rate limit dropped %" PRIu64 " lines\n", program,
                count);
        dropped_reported = dropped;
        reported_at = clock_now();
    }
    pthread_mutex_unlock(&lock);
}

static void report_at_exit(void) {
    pthread_mutex_lock(&lock);
    reported_at = LONG_AGO;
    pthread_mutex_unlock(&lock);
    report_dropped();
}

static bool take_turn(LogLevel level) {
    pthread_mutex_lock(&lock);
    if (!limits[level].interval) limits[level] = rate_limit(LINES_PER_SECOND, LINES_BURST);
    bool allowed = rate_limit_take(&limits[level], clock_now());
    if (!allowed && !dropped++) atexit(report_at_exit);
    pthread_mutex_unlock(&lock);
    return allowed;
}

/* These can end a line, drive a terminal, hide text or turn it around. */
static bool is_unsafe(utf8proc_int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

static void escape(const char *text, char *out) {
    while (*text) {
        utf8proc_int32_t code_point;
        utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text,
                                                   (utf8proc_ssize_t)strnlen(text, 4), &code_point);
        size_t taken = MAX(length, 1), room = taken * ESCAPE_BYTES + 1;
        if (length > 0 && !is_unsafe(code_point))
            out += snprintf(out, room, "%.*s", (int)taken, text);
        else if (length > 1)
            out += snprintf(out, room, "\\u{%04x}", (unsigned)code_point);
        else
            out += snprintf(out, room, "\\x%02x", (uint8_t)*text);
        text += taken;
    }
    *out = '\0';
}

void log_line(LogLevel level, const char *format, ...) {
    static const char *const labels[] = {"debug: ", "", "warning: ", "error: "};
    if (level < lowest_level || !take_turn(level)) return;
    report_dropped();

    char message[MESSAGE_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    c_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char escaped[MESSAGE_BYTES_MAX * ESCAPE_BYTES];
    escape(message, escaped);
    fprintf(stderr, "%s: %s%s\n", program, labels[level], escaped);
}
