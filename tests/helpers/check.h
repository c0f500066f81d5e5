/* Assertions that print both sides. They are functions, which keeps the suites quick to analyse. */
#pragma once

#include "protocol/space.h"
#include "support/buffer.h"

#include <criterion/criterion.h>
#include <freshet/value.h>

typedef struct Place {
    const char *file;
    int line;
    const char *expression;
} Place;

#define PLACE(expression) ((Place){__FILE__, __LINE__, #expression})

void check_int(Place place, int64_t actual, int64_t expected);
void check_between(Place place, double actual, double low, double high);
void check_point(Place place, FreshetPoint actual, FreshetPoint expected, double tolerance);
void check_text(Place place, const char *actual, const char *expected);
void check_contains(Place place, const char *actual, const char *part);
void check_json(Place place, FreshetValue actual, const char *expected);

#define assert_int(actual, expected)                                                               \
    check_int(PLACE(actual), (int64_t)(actual), (int64_t)(expected))
#define assert_between(actual, low, high)                                                          \
    check_between(PLACE(actual), (double)(actual), (double)(low), (double)(high))
#define assert_at(actual, ...) check_point(PLACE(actual), actual, (FreshetPoint){__VA_ARGS__}, 0)
#define assert_near(actual, expected, tolerance)                                                   \
    check_point(PLACE(actual), actual, expected, tolerance)
#define assert_text(actual, expected) check_text(PLACE(actual), actual, expected)
#define assert_contains(actual, part) check_contains(PLACE(actual), actual, part)
#define assert_json(actual, expected) check_json(PLACE(actual), actual, expected)

#define AT(...) ((FreshetPoint){__VA_ARGS__})

/* The measures of a game that leaves them at their defaults. */
enum {
    TICKS_PER_SECOND = FRESHET_TICKS_PER_SECOND,
    EIGHTHS_PER_UNIT = 8
};
#define FLAT_SPACE(side_eighths)                                                                   \
    (&(const Space){TICKS_PER_SECOND, EIGHTHS_PER_UNIT, .bounds = {side_eighths, side_eighths}})

/* A string literal as bytes, with any NULs inside it. */
#define BYTES(literal) ((Bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

double distance(FreshetPoint a, FreshetPoint b);

/* NULL if `part` is not in `bytes`. */
const uint8_t *find_bytes(Bytes bytes, Bytes part);

/* These last until the test ends. */
const char *repeated(const char *text, size_t count);
const char *formatted(const char *format, ...) PRINTF_LIKE(1);
FreshetValue parsed(const char *json);
