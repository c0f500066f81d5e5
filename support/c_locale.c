#include "support/c_locale.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t plain;

static void make_locale(void) {
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
    return plain;
}

double c_strtod(const char *text, char **end) {
    locale_t before = uselocale(c_locale());
    double value = strtod(text, end);
    uselocale(before);
    return value;
}

int c_vsnprintf(char *out, size_t size_bytes, const char *format, va_list arguments) {
    locale_t before = uselocale(c_locale());
    int length = vsnprintf(out, size_bytes, format, arguments);
    uselocale(before);
    return length;
}

int c_snprintf(char *out, size_t size_bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = c_vsnprintf(out, size_bytes, format, arguments);
    va_end(arguments);
    return length;
}
