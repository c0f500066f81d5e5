#pragma once

#include "support/numbers.h"

#include <stdbool.h>

/* One line, for a person, that names why something did not work. */
typedef struct Failure {
    char text[512];
} Failure;

/* The text stays valid UTF-8 when it has to be cut. */
void failure_set(Failure *failure, const char *format, ...) PRINTF_LIKE(2);

/* Puts "context: " in front. */
void failure_prefix(Failure *failure, const char *context);

/* For `return fail(...)` in a function that returns whether it worked. */
#define fail(...) (failure_set(__VA_ARGS__), false)
#define fail_within(failure, context) (failure_prefix(failure, context), false)
