#include "support/buffer.h"

#include "support/c_locale.h"
#include "support/memory.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

uint8_t *buffer_extend(Buffer *buffer, size_t size_bytes) {
    /* The spare byte is for buffer_text. */
    size_t needed = buffer->size + size_bytes + 1;
    if (needed > buffer->capacity)
        buffer->data = grow_array(buffer->data, &buffer->capacity, needed, 1);
    buffer->size += size_bytes;
    return buffer->data + buffer->size - size_bytes;
}

void buffer_append(Buffer *buffer, const void *data, size_t size_bytes) {
    if (size_bytes) memcpy(buffer_extend(buffer, size_bytes), data, size_bytes);
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = c_vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    assert(length >= 0);

    va_start(arguments, format);
    c_vsnprintf((char *)buffer_extend(buffer, length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

const char *buffer_text(Buffer *buffer) {
    *buffer_extend(buffer, 0) = '\0';
    return (const char *)buffer->data;
}

void buffer_drop_front(Buffer *buffer, size_t size_bytes) {
    assert(size_bytes <= buffer->size);
    if (!size_bytes) return;
    buffer->size -= size_bytes;
    memmove(buffer->data, buffer->data + size_bytes, buffer->size);
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

Bytes text_bytes(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

size_t byte_order_mark_bytes(Bytes text) {
    Bytes mark = text_bytes("\xEF\xBB\xBF");
    return bytes_equal((Bytes){text.data, MIN(text.size, mark.size)}, mark) ? mark.size : 0;
}

void buffer_mend_line_ends(Buffer *text) {
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == '\r' && (i + 1 == text->size || text->data[i + 1] != '\n'))
            text->data[i] = '\n';
}
