/* What a process last saw of the keys that its game has read, as digests. Zero is empty. */
#pragma once

#include "server/store/batch.h"

enum {
    SEEN_KEYS_KEPT = 1 << 17 /* The newest so many at least, and twice that at most. */
};

typedef struct Seen {
    Batch newer, older;
} Seen;

void seen_note(Seen *seen, const char *key, Bytes value);
const Change *seen_find(const Seen *seen, const char *key);
bool seen_matches(const Seen *seen, const char *key, Bytes value);
void seen_free(Seen *seen);
