#include "gateway/rules/list.h"

#include <stdio.h>
#include <string.h>

#define SPACES " \t"

bool list_next(const char **rest, ListItem *item) {
    if (!*rest) return false;
    const char *start = *rest + strspn(*rest, SPACES);
    size_t length = strcspn(start, ",");
    *rest = start[length] ? start + length + 1 : NULL;
    while (length && strchr(SPACES, start[length - 1])) length--;
    if (length >= sizeof item->text) length = 0;
    snprintf(item->text, sizeof item->text, "%.*s", (int)length, start);
    return true;
}
