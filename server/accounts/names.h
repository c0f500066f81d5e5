/* Which names are valid, and which count as one. */
#pragma once

#include "support/failure.h"

#include <string.h>

#define TEXT_NAME_INVALID "A name needs a visible character, and no hidden ones. Try another name"

enum {
    NAME_CODE_POINTS_MAX = 32,
    NAME_KEY_BYTES = 16
};

typedef struct Name {
    char text[NAME_CODE_POINTS_MAX * 4 + 1];
} Name;

/* Trims it and puts it in NFC. Fails, in words for the player, unless 1 to 32 printable code points
 * remain. */
bool name_parse(const char *given, Name *name, Failure *failure);

static inline bool name_normalize(const char *given, Name *name) {
    return name_parse(given, name, &(Failure){0});
}

/* The same for names that differ only in case, width, look-alike letters, the kind and number of
 * spaces, or invisible characters. It is a digest, since a folded name can be 30 times as long. */
typedef struct NameKey {
    char text[2 * NAME_KEY_BYTES + 1];
} NameKey;

/* `name` has been through name_parse. */
NameKey name_key(const char *name);

static inline bool name_keys_equal(const NameKey *a, const NameKey *b) {
    return !strcmp(a->text, b->text);
}

/* Keys depend on Unicode's tables, so stored ones hold only while this stays the same. */
uint32_t name_key_version(void);
