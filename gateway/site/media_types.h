#pragma once

#include <stdbool.h>

/* By the extension, in any letter case. */
const char *media_type_of(const char *path);

bool media_type_compresses(const char *media_type);
