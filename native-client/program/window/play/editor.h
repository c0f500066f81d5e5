/* A line of text being typed. Zero is empty. */
#pragma once

#include <stddef.h>

enum {
    EDITOR_BYTES_MAX = 1024
};

typedef struct Editor {
    char text[EDITOR_BYTES_MAX + 1];
} Editor;

/* Appends as many whole characters as fit in `limit_bytes`. Control characters become spaces. */
void editor_type(Editor *editor, const char *utf8, size_t limit_bytes);
void editor_erase_character(Editor *editor);
void editor_erase_word(Editor *editor);
