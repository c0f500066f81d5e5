#include "support/c_locale.h"

#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>

double c_strtod(const char *text, char **end) {
    void *before = c_locale_enter();
    double value = strtod(text, end);
    c_locale_leave(before);
    return value;
}

int c_vsnprintf(char *out, size_t size_bytes, const char *format, va_list arguments) {
    void *before = c_locale_enter();
    int length = vsnprintf(out, size_bytes, format, arguments);
    c_locale_leave(before);
    return length;
}

int c_snprintf(char *out, size_t size_bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = c_vsnprintf(out, size_bytes, format, arguments);
    va_end(arguments);
    return length;
}
