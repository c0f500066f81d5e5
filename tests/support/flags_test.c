#include "support/log.h"
#include "support/program/flags.h"
#include "tests/helpers/check.h"

#include <stdio.h>

static bool fast;
static int64_t count = 4;
static double share;
static HostPort server;
static const char *operand;

static void parse(const char *const *arguments, size_t argument_count) {
    const Flag flags[] = {{"fast", .on = &fast},
                          {"count", .integer = &count, .min = 1, .max = 9},
                          {"share", .number = &share},
                          {"server", .address = &server},
                          {0}};
    flags_parse(&(Usage){.program = "demo", .summary = "", .flags = flags, .operand = &operand},
                (int)argument_count, (char **)arguments);
}

#define PARSE(...)                                                                                 \
    parse((const char *[]){"demo", __VA_ARGS__}, COUNT_OF(((const char *[]){"demo", __VA_ARGS__})))

static char logged[256];

static void capture_log(void) {
    stderr = fmemopen(logged, sizeof logged, "w");
}

TestSuite(flags, .init = capture_log);

Test(flags, take_both_forms_and_an_operand) {
    PARSE("--fast", "file", "--share=-0.5", "--server", "example:7");
    cr_assert(fast);
    assert_int(count, 4);
    assert_between(share, -0.5, -0.5);
    assert_text(formatted("%s %s %u", operand, server.host, server.port), "file example 7");
}

Test(flags, refuse_an_unknown_one, .exit_code = EXIT_USAGE) {
    PARSE("--cou", "5");
}

Test(flags, refuse_a_number_out_of_range, .exit_code = EXIT_USAGE) {
    PARSE("--count", "10");
}

Test(flags, refuse_nan, .exit_code = EXIT_USAGE) {
    PARSE("--share", "nan");
}

Test(flags, refuse_a_missing_value, .exit_code = EXIT_USAGE) {
    PARSE("--count");
}

Test(flags, set_the_log_whose_lines_a_player_cannot_forge) {
    PARSE("--log-level", "warn");
    log_info("hidden");
    log_warn("name %s", "a\nb\x1b[0m");
    fflush(stderr);
    assert_text(logged, "demo: warning: name a\\x0ab\\x1b[0m\n");
}

Test(flags, set_the_log_which_escapes_what_is_not_utf8) {
    PARSE("--log-level", "warn");
    log_warn("%s", "\xff \xed\xa0\x80 \xc3");
    fflush(stderr);
    assert_text(logged, "demo: warning: \\xff \\xed\\xa0\\x80 \\xc3\n");
}

Test(flags, set_the_log_where_a_flood_hides_no_error) {
    PARSE("--log-level", "info");
    for (int i = 0; i < 2000; i++) log_info("chatter");
    uint64_t dropped = log_dropped_count();
    log_error("trouble");
    cr_assert(dropped > 0 && dropped <= 1000);
    cr_assert(log_dropped_count() == dropped);
}
