#include "tests/helpers/check.h"

#include "protocol/values/json.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define REQUIRE(condition, place, format, ...)                                                     \
    cr_assert(condition, "%s:%d: %s " format, (place).file, (place).line, (place).expression,      \
              __VA_ARGS__)

/* Each test is a process of its own. */
static Arena lasting;

void check_int(Place place, int64_t actual, int64_t expected) {
    REQUIRE(actual == expected, place, "is %lld, not %lld", (long long)actual, (long long)expected);
}

void check_between(Place place, double actual, double low, double high) {
    REQUIRE(actual >= low && actual <= high, place, "is %.9g, not from %.9g to %.9g", actual, low,
            high);
}

void check_point(Place place, FreshetPoint actual, FreshetPoint expected, double tolerance) {
    REQUIRE(distance(actual, expected) <= tolerance, place,
            "is (%g, %g, %g), not (%g, %g, %g) within %g", actual.x, actual.y, actual.z, expected.x,
            expected.y, expected.z, tolerance);
}

void check_text(Place place, const char *actual, const char *expected) {
    REQUIRE(actual && !strcmp(actual, expected), place, "is <%s>, not <%s>",
            actual ? actual : "NULL", expected);
}

void check_contains(Place place, const char *actual, const char *part) {
    REQUIRE(actual && strstr(actual, part), place, "is <%s>, which lacks <%s>",
            actual ? actual : "NULL", part);
}

void check_json(Place place, FreshetValue actual, const char *expected) {
    Buffer json = {0};
    json_write(&json, actual);
    check_text(place, buffer_text(&json), expected);
    buffer_free(&json);
}

double distance(FreshetPoint a, FreshetPoint b) {
    return vector_length(vector_minus(a, b));
}

const uint8_t *find_bytes(Bytes bytes, Bytes part) {
    for (size_t at = 0; at + part.size <= bytes.size; at++)
        if (!memcmp(bytes.data + at, part.data, part.size)) return bytes.data + at;
    return NULL;
}

const char *repeated(const char *text, size_t count) {
    size_t length = strlen(text);
    char *result = arena_allocate(&lasting, length * count + 1, 1);
    for (size_t i = 0; i < length * count; i++) result[i] = text[i % length];
    return result;
}

const char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size_bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *result = arena_allocate(&lasting, size_bytes, 1);
    va_start(arguments, format);
    vsnprintf(result, size_bytes, format, arguments);
    va_end(arguments);
    return result;
}

FreshetValue parsed(const char *json) {
    FreshetValue value;
    Failure failure;
    cr_assert(json_read(text_bytes(json), &lasting, &value, &failure), "%s", failure.text);
    return value;
}
