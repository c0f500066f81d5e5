#pragma once

#include <stdbool.h>

enum {
    NAME_CODE_POINTS_MAX = 32
};

typedef struct Name {
    char text[NAME_CODE_POINTS_MAX * 4 + 1];
} Name;

/* Trims it and puts it in NFC. False unless 1 to 32 printable code points remain. */
bool name_normalize(const char *given, Name *name);
