#include "native-client/program/headless/lines.h"

#include "support/program/console.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

void lines_fill(Lines *lines) {
    buffer_drop_front(&lines->unread, lines->taken_bytes);
    lines->taken_bytes = 0;

    char chunk[4096];
    ptrdiff_t size = console_read(chunk, sizeof chunk);
    if (size < 0 && (errno == EINTR || errno == EAGAIN)) return;
    if (size < 0) lines->error = errno;
    lines->ended = size <= 0;
    if (lines->ended)
        buffer_append_text(&lines->unread, "\n"); /* The last line may lack its own. */
    else
        buffer_append(&lines->unread, chunk, size);
}

static Line trim(char *start, char *end) {
    start += byte_order_mark_bytes((Bytes){(const uint8_t *)start, (size_t)(end - start)});
    while (start < end && isspace((unsigned char)*start)) start++;
    while (start < end && isspace((unsigned char)end[-1])) end--;
    *end = '\0';
    return (Line){.text = start, .length = end - start};
}

bool lines_next(Lines *lines, Line *line) {
    while (lines->taken_bytes < lines->unread.size) {
        char *start = (char *)lines->unread.data + lines->taken_bytes;
        size_t available = lines->unread.size - lines->taken_bytes;
        char *end = memchr(start, '\n', available);
        size_t length = end ? (size_t)(end - start) : available;
        lines->skipping |= length > LINE_BYTES_MAX;
        if (!end) {
            if (lines->skipping) lines->taken_bytes = lines->unread.size;
            return false;
        }
        lines->taken_bytes += length + 1;
        *line = lines->skipping ? (Line){0} : trim(start, end);
        line->number = ++lines->count;
        lines->skipping = false;
        if (!line->text || line->length) return true;
    }
    return false;
}
