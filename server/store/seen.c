#include "server/store/seen.h"

#include "support/log.h"

#include <openssl/sha.h>

void seen_note(Seen *seen, const char *key, Bytes value) {
    if (seen->newer.changes.count == SEEN_KEYS_KEPT) {
        if (seen->older.changes.count)
            log_info("only the last %d keys that were read are checked for other zones' changes",
                     SEEN_KEYS_KEPT);
        batch_free(&seen->older);
        *seen = (Seen){.older = seen->newer};
    }
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256(value.data, value.size, digest);
    batch_put(&seen->newer, SPACE_GAME, key, (Bytes){digest, sizeof digest});
}

const Change *seen_find(const Seen *seen, const char *key) {
    const Change *newer = batch_find(&seen->newer, SPACE_GAME, key);
    return newer ? newer : batch_find(&seen->older, SPACE_GAME, key);
}

bool seen_matches(const Seen *seen, const char *key, Bytes value) {
    const Change *known = seen_find(seen, key);
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256(value.data, value.size, digest);
    return known && bytes_equal(buffer_bytes(&known->value), (Bytes){digest, sizeof digest});
}

void seen_free(Seen *seen) {
    batch_free(&seen->newer);
    batch_free(&seen->older);
}
