/* Assertions, and how a test fails. */
#include "testkit/test.h"

#include "protocol/values/json.h"
#include "protocol/values/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void test_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void freshet_test_expect(bool holds, const char *what, const char *file, int line) {
    if (!holds) test_fail("%s:%d: expected %s", file, line, what);
}

/* Both are printed the same way, so spaces and the spelling of numbers do not count. */
void freshet_test_expect_json(FreshetValue value, const char *json, const char *file, int line) {
    Arena arena = {0};
    Buffer actual = {0}, expected = {0};
    FreshetValue parsed;
    Failure failure;
    if (!json_read(text_bytes(json), &arena, &parsed, &failure))
        test_fail("%s:%d: not JSON: %s", file, line, failure.text);
    json_write(&actual, value);
    json_write(&expected, parsed);
    if (strcmp(buffer_text(&actual), buffer_text(&expected)) != 0)
        test_fail("%s:%d: expected %s, got %s", file, line, buffer_text(&expected),
                  buffer_text(&actual));
    buffer_free(&actual);
    buffer_free(&expected);
    arena_free(&arena);
}

void freshet_test_await(FreshetTest *test, uint32_t waited_ticks, const char *what,
                        const char *file, int line) {
    if (ticks_duration(waited_ticks, simulation_tick_rate(freshet_test_server(test))) >= WAIT_LIMIT)
        test_fail("%s:%d: gave up waiting for %s", file, line, what);
    freshet_test_run(test, 1);
}
