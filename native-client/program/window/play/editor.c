#include "native-client/program/window/play/editor.h"

#include "support/numbers.h"

#include <SDL.h>
#include <stdbool.h>
#include <string.h>

void editor_type(Editor *editor, const char *utf8, size_t limit_bytes) {
    size_t length = strlen(editor->text);
    limit_bytes = MIN(limit_bytes, EDITOR_BYTES_MAX);
    if (length >= limit_bytes) return;
    SDL_utf8strlcpy(editor->text + length, utf8, limit_bytes - length + 1);
    for (char *at = editor->text + length; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7F) *at = ' ';
}

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

void editor_erase_character(Editor *editor) {
    size_t length = strlen(editor->text);
    while (length && continues_character(editor->text[--length])) continue;
    editor->text[length] = '\0';
}

void editor_erase_word(Editor *editor) {
    size_t length = strlen(editor->text);
    while (length && editor->text[length - 1] == ' ') length--;
    while (length && editor->text[length - 1] != ' ') length--;
    editor->text[length] = '\0';
}
