#include "protocol/values/text.h"

#include <openssl/evp.h>
#include <string.h>
#include <utf8proc.h>

bool text_is_valid(Bytes text) {
    for (size_t at = 0; at < text.size;) {
        utf8proc_int32_t code_point = text.data[at];
        utf8proc_ssize_t length = 1;
        if (code_point >= 0x80)
            length =
                utf8proc_iterate(text.data + at, (utf8proc_ssize_t)(text.size - at), &code_point);
        if (length < 1 || code_point == 0) return false;
        at += length;
    }
    return true;
}

void hex_write(Bytes bytes, char *text) {
    for (size_t i = 0; i < bytes.size; i++) {
        *text++ = "0123456789abcdef"[bytes.data[i] >> 4];
        *text++ = "0123456789abcdef"[bytes.data[i] & 15];
    }
    *text = '\0';
}

void base64_append(Buffer *out, Bytes bytes) {
    /* The NUL that OpenSSL adds goes into the buffer's spare byte. */
    EVP_EncodeBlock(buffer_extend(out, (bytes.size + 2) / 3 * 4), bytes.data, (int)bytes.size);
}

/* OpenSSL wants whole groups of four, and decodes padding as zeros wherever it stands. */
bool base64_decode(Bytes text, Arena *arena, Bytes *bytes) {
    while (text.size && text.data[text.size - 1] == '=') text.size--;
    size_t groups = (text.size + 3) / 4;
    uint8_t *digits = memset(arena_allocate(arena, groups, 4), 'A', groups * 4);
    uint8_t *out = arena_allocate(arena, groups, 3);
    *bytes = (Bytes){out, text.size * 3 / 4};
    if (!text.size) return true;
    memcpy(digits, text.data, text.size);
    return text.size % 4 != 1 && !memchr(digits, '=', text.size) &&
           EVP_DecodeBlock(out, digits, (int)groups * 4) == (int)groups * 3;
}
