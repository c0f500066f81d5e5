#include "server/accounts/names.h"

#include <utf8proc.h>

enum {
    GIVEN_BYTES_MAX = 1024,
    ZERO_WIDTH_NON_JOINER = 0x200C,
    ZERO_WIDTH_JOINER = 0x200D
};

static bool is_space(utf8proc_int32_t code_point) {
    return utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS ||
           (code_point >= '\t' && code_point <= '\r');
}

/* Persian and emoji need the joiners. Other format characters hide or reorder text. */
static bool is_printable(utf8proc_int32_t code_point) {
    switch (utf8proc_category(code_point)) {
    case UTF8PROC_CATEGORY_CF:
        return code_point == ZERO_WIDTH_NON_JOINER || code_point == ZERO_WIDTH_JOINER;
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_CS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP: return false;
    default: return true;
    }
}

static bool is_visible(utf8proc_int32_t code_point) {
    return !is_space(code_point) && !utf8proc_get_property(code_point)->ignorable &&
           utf8proc_charwidth(code_point) > 0;
}

static size_t compose(const char *given, utf8proc_int32_t *code_points, size_t capacity) {
    const utf8proc_option_t nfc = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)given, (utf8proc_ssize_t)strlen(given),
                           code_points, (utf8proc_ssize_t)capacity, nfc);
    if (count < 0 || (size_t)count > capacity) return 0;
    count = utf8proc_normalize_utf32(code_points, count, nfc);
    return count < 0 ? 0 : count;
}

static bool fail_as_too_long(Failure *failure) {
    return fail(failure, "That name is too long: %d characters at most", NAME_CODE_POINTS_MAX);
}

bool name_parse(const char *given, Name *name, Failure *failure) {
    utf8proc_int32_t code_points[GIVEN_BYTES_MAX];
    if (strlen(given) > GIVEN_BYTES_MAX) return fail_as_too_long(failure);
    size_t first = 0, end = compose(given, code_points, GIVEN_BYTES_MAX);
    while (first < end && is_space(code_points[first])) first++;
    while (end > first && is_space(code_points[end - 1])) end--;
    if (end - first > NAME_CODE_POINTS_MAX) return fail_as_too_long(failure);

    bool shows = false, hides = false;
    char *out = name->text;
    for (size_t i = first; i < end; i++) {
        hides |= !is_printable(code_points[i]);
        shows |= is_visible(code_points[i]);
        out += utf8proc_encode_char(code_points[i], (utf8proc_uint8_t *)out);
    }
    *out = '\0';
    return (shows && !hides) || fail(failure, TEXT_NAME_INVALID);
}
