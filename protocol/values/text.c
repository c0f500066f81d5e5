#include "protocol/values/text.h"

#include <string.h>
#include <utf8proc.h>

static const char BASE64_DIGITS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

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
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = MIN(bytes.size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++) group |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        uint8_t *digits = buffer_extend(out, 4);
        for (size_t i = 0; i < 4; i++)
            digits[i] = i <= count ? BASE64_DIGITS[(group >> (18 - 6 * i)) & 63] : '=';
    }
}

bool base64_decode(Bytes text, Arena *arena, Bytes *bytes) {
    while (text.size && text.data[text.size - 1] == '=') text.size--;
    uint8_t *out = arena_allocate(arena, text.size, 1);
    *bytes = (Bytes){out, 0};
    uint32_t pending = 0;
    unsigned pending_bits = 0;
    for (size_t at = 0; at < text.size; at++) {
        const char *digit = text.data[at] ? strchr(BASE64_DIGITS, text.data[at]) : NULL;
        if (!digit) return false;
        pending = pending << 6 | (uint32_t)(digit - BASE64_DIGITS);
        pending_bits += 6;
        if (pending_bits < 8) continue;
        pending_bits -= 8;
        out[bytes->size++] = (uint8_t)(pending >> pending_bits);
    }
    return text.size % 4 != 1;
}
