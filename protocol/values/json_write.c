#include "protocol/values/json.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "support/c_locale.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

void json_write_int(Buffer *out, int64_t integer) {
    char digits[sizeof "-9223372036854775808"];
    char *end = digits + sizeof digits, *at = end;
    uint64_t magnitude = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do *--at = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (integer < 0) *--at = '-';
    buffer_append(out, at, end - at);
}

static void json_write_number(Buffer *out, double number) {
    if (!isfinite(number)) {
        buffer_append_text(out, "null");
    } else if (number == floor(number) && fabs(number) <= (double)SAFE_INTEGER_MAX) {
        json_write_int(out, (int64_t)number);
    } else {
        char text[32];
        for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
            c_snprintf(text, sizeof text, "%.*g", digits, number);
            if (c_strtod(text, NULL) == number) break;
        }
        buffer_append_text(out, text);
    }
}

void json_write_string(Buffer *out, Bytes text) {
    buffer_append_text(out, "\"");
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == '"' || byte == '\\')
            buffer_append(out, (uint8_t[]){'\\', byte}, 2);
        else if (byte < ' ' || byte == 0x7F)
            buffer_printf(out, "\\u%04x", byte);
        else
            *buffer_extend(out, 1) = byte;
    }
    buffer_append_text(out, "\"");
}

static void write_items(Buffer *out, FreshetValue value) {
    bool is_object = value.type == FRESHET_STRUCT;
    for (size_t i = 0; i < value.length; i++) is_object = is_object && value.as.items[i].name;
    buffer_append_text(out, is_object ? "{" : "[");
    for (size_t i = 0; i < value.length; i++) {
        FreshetValue item = value.as.items[i];
        if (i) buffer_append_text(out, ",");
        if (is_object) {
            json_write_string(out, text_bytes(item.name));
            buffer_append_text(out, ":");
        }
        json_write(out, item);
    }
    buffer_append_text(out, is_object ? "}" : "]");
}

void json_write(Buffer *out, FreshetValue value) {
    switch (value.type) {
    case FRESHET_NONE: buffer_append_text(out, "null"); break;
    case FRESHET_BOOL: buffer_append_text(out, value.as.boolean ? "true" : "false"); break;
    case FRESHET_INT: json_write_int(out, value.as.integer); break;
    case FRESHET_NUMBER: json_write_number(out, value.as.number); break;
    case FRESHET_ENTITY: json_write_int(out, (int64_t)value.as.entity); break;
    case FRESHET_STRING: json_write_string(out, value_bytes(value)); break;
    case FRESHET_BYTES:
        buffer_append_text(out, "\"");
        base64_append(out, value_bytes(value));
        buffer_append_text(out, "\"");
        break;
    case FRESHET_LIST:
    case FRESHET_STRUCT: write_items(out, value); break;
    }
}

size_t freshet_to_json(FreshetValue value, char *text, size_t capacity_bytes) {
    Buffer json = {0};
    json_write(&json, value);
    size_t length = json.size;
    if (capacity_bytes) snprintf(text, capacity_bytes, "%s", buffer_text(&json));
    buffer_free(&json);
    return length;
}
