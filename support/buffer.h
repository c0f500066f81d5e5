#pragma once

#include "support/numbers.h"

#include <stdbool.h>
#include <stddef.h>

/* Borrowed bytes. */
typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Owned bytes that grow at the end. Zero is an empty buffer. */
typedef struct Buffer {
    uint8_t *data;
    size_t size, capacity;
} Buffer;

/* Makes the buffer longer and returns the new, unset part. */
uint8_t *buffer_extend(Buffer *buffer, size_t size_bytes);
void buffer_append(Buffer *buffer, const void *data, size_t size_bytes);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/* The contents with a NUL after them, which does not count towards the size. */
const char *buffer_text(Buffer *buffer);
void buffer_drop_front(Buffer *buffer, size_t size_bytes);
void buffer_free(Buffer *buffer);

static inline Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){buffer->data, buffer->size};
}

Bytes text_bytes(const char *text);
bool bytes_equal(Bytes a, Bytes b);

/* The size of the UTF-8 byte order mark that editors on Windows put first, or 0 without one. */
size_t byte_order_mark_bytes(Bytes text);

/* Makes a line feed of each carriage return that ends a line alone, which OpenSSL cannot read. */
void buffer_mend_line_ends(Buffer *text);
