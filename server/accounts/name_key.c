/* Folds a name to its skeleton, after Unicode's UTS #39.
 *
 * That standard keeps case, and the two cases of a letter may resemble different things: Greek Ν
 * passes for N, and its ν for v. So letters are compared as capitals, except that a foreign letter
 * in a Latin word counts as what it looks like there. */
#include "server/accounts/names.h"

#include "protocol/values/text.h"

#include <openssl/sha.h>
#include <pthread.h>
#include <stdlib.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>
#include <unicode/ustring.h>

enum {
    RULES_VERSION = 1,                     /* Raise it with any change to a key. */
    UNITS_MAX = NAME_CODE_POINTS_MAX * 64, /* U+FDFA, the longest, unfolds to half of its share. */
    DOT_ABOVE = 0x0307,
    BRAILLE_BLANK = 0x2800
};

typedef struct Folding {
    UChar units[UNITS_MAX];
    int32_t length;
} Folding;

typedef int32_t Step(const Folding *in, UChar *out, UErrorCode *error);

static USpoofChecker *checker;

static void open_checker(void) {
    checker = uspoof_open(&(UErrorCode){U_ZERO_ERROR});
}

/* It also drops invisible characters, and turns wide letters and odd spaces into plain ones. */
static int32_t fold_case(const Folding *in, UChar *out, UErrorCode *error) {
    const UNormalizer2 *normalizer = unorm2_getNFKCCasefoldInstance(error);
    return unorm2_normalize(normalizer, in->units, in->length, out, UNITS_MAX, error);
}

static int32_t capitalize(const Folding *in, UChar *out, UErrorCode *error) {
    return u_strToUpper(out, UNITS_MAX, in->units, in->length, "", error);
}

static int32_t fold_look_alikes(const Folding *in, UChar *out, UErrorCode *error) {
    return uspoof_getSkeleton(checker, 0, in->units, in->length, out, UNITS_MAX, error);
}

static bool is_latin(UChar32 code_point) {
    return uscript_hasScript(code_point, USCRIPT_LATIN);
}

static bool is_within_word(UChar32 code_point) {
    return u_isalpha(code_point) ||
           u_hasBinaryProperty(code_point, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
}

/* `step` is 1 to look ahead, and -1 to look back. */
static bool word_has_latin(const Folding *in, int32_t at, int step) {
    for (; at >= 0 && at < in->length; at += step) {
        UChar32 code_point;
        U16_GET(in->units, 0, at, in->length, code_point);
        if (!is_within_word(code_point)) break;
        if (is_latin(code_point)) return true;
    }
    return false;
}

static int32_t fold_foreign_letters(const Folding *in, UChar *out, UErrorCode *error) {
    int32_t length = 0;
    for (int32_t at = 0, end = 0; at < in->length; at = end) {
        UChar32 code_point;
        U16_NEXT(in->units, end, in->length, code_point);
        if (!is_latin(code_point) && (word_has_latin(in, at, -1) || word_has_latin(in, at, 1)))
            length += uspoof_getSkeleton(checker, 0, in->units + at, end - at, out + length,
                                         UNITS_MAX - length, error);
        else
            U16_APPEND_UNSAFE(out, length, code_point);
    }
    return length;
}

/* An i has become an l by this step, and a second dot on it would not show. */
static int32_t drop_blanks(const Folding *in, UChar *out, UErrorCode *error) {
    (void)error;
    int32_t length = 0;
    bool follows_space = false;
    for (int32_t i = 0; i < in->length; i++) {
        if (in->units[i] == DOT_ABOVE && length && out[length - 1] == 'l') continue;
        bool is_space = in->units[i] == ' ' || in->units[i] == BRAILLE_BLANK;
        if (!is_space && follows_space && length) out[length++] = ' ';
        if (!is_space) out[length++] = in->units[i];
        follows_space = is_space;
    }
    return length;
}

NameKey name_key(const char *name) {
    static Step *const steps[] = {
        fold_foreign_letters, fold_case, capitalize, fold_look_alikes,
        /* The second round catches letters of which only the small form has a look-alike. */
        fold_case, fold_look_alikes, fold_case, capitalize, fold_look_alikes, drop_blanks};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_checker);

    Folding turns[2], *in = &turns[0];
    UErrorCode error = U_ZERO_ERROR;
    u_strFromUTF8(in->units, UNITS_MAX, &in->length, name, -1, &error);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Folding *out = &turns[(i + 1) % 2];
        out->length = steps[i](in, out->units, &error);
        if (U_FAILURE(error)) abort(); /* Out of memory. */
        in = out;
    }

    char skeleton[3 * UNITS_MAX];
    int32_t size_bytes;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    NameKey key;
    u_strToUTF8(skeleton, sizeof skeleton, &size_bytes, in->units, in->length, &error);
    SHA256((const uint8_t *)skeleton, (size_t)size_bytes, digest);
    hex_write((Bytes){digest, NAME_KEY_BYTES}, key.text);
    return key;
}

uint32_t name_key_version(void) {
    UVersionInfo icu;
    u_getVersion(icu);
    return RULES_VERSION * 1000 + icu[0];
}
