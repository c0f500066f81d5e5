/* Numbers as text, with a decimal point whatever locale the game has set. buffer_printf, the log
 * and failures go through these. */
#pragma once

#include "support/numbers.h"

#include <stdarg.h>
#include <stddef.h>

double c_strtod(const char *text, char **end);
int c_snprintf(char *out, size_t size_bytes, const char *format, ...) PRINTF_LIKE(3);
int c_vsnprintf(char *out, size_t size_bytes, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
