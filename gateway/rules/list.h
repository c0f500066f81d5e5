/* Comma-separated text, as flags and HTTP headers have it. */
#pragma once

#include <stdbool.h>

typedef struct ListItem {
    char text[272]; /* Without the spaces around it. Empty if it does not fit. */
} ListItem;

/* Takes the first item off `*rest`, which is NULL after the last. */
bool list_next(const char **rest, ListItem *item);
