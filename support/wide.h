/* Only on Windows, whose own text is UTF-16. */
#pragma once

#include "support/buffer.h"

#include <stddef.h>

/* Appends it as UTF-8. */
void buffer_append_wide(Buffer *text, const wchar_t *wide, size_t length);
