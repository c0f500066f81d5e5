#include "support/failure.h"

#include "support/c_locale.h"

void failure_set(Failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = c_vsnprintf(failure->text, sizeof failure->text, format, arguments);
    va_end(arguments);
    if (length < (int)sizeof failure->text) return;

    size_t end = sizeof failure->text - 2;
    while (end > 0 && (failure->text[end] & 0xC0) == 0x80) end--;
    failure->text[end] = '\0';
}

void failure_prefix(Failure *failure, const char *context) {
    Failure cause = *failure;
    failure_set(failure, "%s: %s", context, cause.text);
}
