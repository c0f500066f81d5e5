#include "server/store/nats/import.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/store/nats/records.h"
#include "server/store/sqlite/sqlite.h"
#include "support/log.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    DIGEST_BYTES = 32,
    CONFLICTS_LOGGED_MAX = 20
};

typedef struct Copy {
    Keyspace space;
    uint64_t revision;
} Copy;

typedef struct Import {
    Backend *source;
    Keyspace space; /* The one that is being visited. */
    EVP_MD_CTX *hash;
    size_t record_count;
    char digest[2 * DIGEST_BYTES + 1];
    Stream imports; /* A key for each digest. */
    bool is_done;

    Records records;
    size_t conflicts;
    ARRAY(Copy) copies;
    size_t copied_count; /* Like `record_count`, without the names. */
} Import;

static bool visit_all(Import *import, RecordVisitor *visit, Failure *failure) {
    for (import->space = 0; import->space < SPACES; import->space++)
        if (!import->source->scan(import->source, import->space, visit, import, failure))
            return false;
    return true;
}

/* Names are left out, since merely starting a server on the folder may index them anew. */
static bool hash_record(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    Import *import = context;
    if (import->space == SPACE_NAMES) return true;
    char heading[64];
    int length =
        snprintf(heading, sizeof heading, "%s %zu ", space_name(import->space), value.size);
    EVP_DigestUpdate(import->hash, heading, (size_t)length);
    EVP_DigestUpdate(import->hash, key, strlen(key) + 1);
    EVP_DigestUpdate(import->hash, value.data, value.size);
    import->record_count++;
    return true;
}

static bool take_digest(Import *import, Failure *failure) {
    uint8_t digest[DIGEST_BYTES];
    import->hash = EVP_MD_CTX_new();
    if (!import->hash || !EVP_DigestInit(import->hash, EVP_sha256())) abort(); /* Out of memory. */
    bool ok = visit_all(import, hash_record, failure);
    EVP_DigestFinal(import->hash, digest, NULL);
    EVP_MD_CTX_free(import->hash);
    hex_write((Bytes){digest, sizeof digest}, import->digest);
    return ok;
}

/* Finish it after a failure too. */
static bool begin(Import *import, Nats *nats, const char *folder_path, const char *game_id,
                  Failure *failure) {
    *import = (Import){.source = sqlite_backend_inspect(folder_path, game_id, failure)};
    if (!import->source || !take_digest(import, failure)) return false;
    Entry note = {0};
    bool ok = !import->record_count ||
              (stream_open(&import->imports, nats, &(StreamOptions){.name = "imports"}, failure) &&
               stream_get(&import->imports, import->digest, &note, failure));
    import->is_done = !import->record_count || note.revision;
    entry_free(&note);
    return ok;
}

static void finish(Import *import) {
    if (import->source) import->source->close(import->source);
    stream_close(&import->imports);
    records_close(&import->records);
    free(import->copies.items);
}

bool import_check_done(Nats *nats, const char *folder_path, const char *game_id, Failure *failure) {
    if (!folder_path || !database_exists(folder_path)) return true;
    Import import;
    bool ok = begin(&import, nats, folder_path, game_id, failure);
    finish(&import);
    if (!ok) return fail_within(failure, folder_path);
    return import.is_done ||
           fail(failure,
                "%s holds saves that the cluster does not have; bring them in with --import %s, or "
                "move " DATABASE_FILE " away to start without them",
                folder_path, folder_path);
}

/* Two lists of claims to a name may differ in when their owners were last seen. */
static bool have_same_claimants(Bytes first, Bytes second) {
    Decoder decoders[2] = {0};
    FreshetValue a, b;
    Failure failure;
    bool same = value_unpack(&decoders[0], first, &a, &failure) && a.type == FRESHET_LIST &&
                value_unpack(&decoders[1], second, &b, &failure) && b.type == FRESHET_LIST &&
                a.length == b.length;
    for (size_t i = 0; same && i < a.length; i++)
        same =
            value_equal(value_find(a.as.items[i], "account"), value_find(b.as.items[i], "account"));
    decoder_free(&decoders[0]);
    decoder_free(&decoders[1]);
    return same;
}

/* The journal of a key's holder may have any value for it. */
static bool is_vacant(const LeasedRecord *found) {
    return !found->holder && !found->value.size;
}

static bool is_copied(Keyspace space, const char *key) {
    return space != SPACE_NAMES || strcmp(key, NAMES_VERSION_KEY) != 0;
}

static bool conflicts(Keyspace space, const LeasedRecord *found, Bytes value) {
    return !is_vacant(found) && !bytes_equal(found->value, value) &&
           !(space == SPACE_NAMES && have_same_claimants(found->value, value));
}

static bool check_record(void *context, const char *key, Bytes value, Failure *failure) {
    Import *import = context;
    LeasedRecord found;
    if (!is_copied(import->space, key)) return true;
    if (value.size > RECORD_VALUE_BYTES_MAX)
        return fail(failure, "'%s' takes %zu bytes, and a cluster allows %d", key, value.size,
                    RECORD_VALUE_BYTES_MAX);
    if (!records_get(&import->records, import->space, key, &found, failure)) return false;
    if (conflicts(import->space, &found, value) && import->conflicts++ < CONFLICTS_LOGGED_MAX)
        log_warn("the cluster has another record for '%s' in %s", key, space_name(import->space));
    return true;
}

static bool copy_record(void *context, const char *key, Bytes value, Failure *failure) {
    Import *import = context;
    LeasedRecord record;
    if (!is_copied(import->space, key)) return true;
    if (!records_get(&import->records, import->space, key, &record, failure)) return false;
    if (conflicts(import->space, &record, value))
        return fail(failure, "a zone has just made its own record for '%s'", key);
    if (!is_vacant(&record)) return true;
    record.value = value;
    record.is_uncontested = true;
    if (records_put(&import->records, import->space, key, &record, failure) != OUTCOME_DONE)
        return false;
    ARRAY_PUSH(import->copies, (Copy){import->space, record.revision});
    import->copied_count += import->space != SPACE_NAMES;
    return true;
}

/* The next zone that starts then indexes the names of the new accounts. */
static bool forget_names_version(Import *import, Failure *failure) {
    LeasedRecord record;
    if (!records_get(&import->records, SPACE_NAMES, NAMES_VERSION_KEY, &record, failure))
        return false;
    if (record.revision) stream_erase(&import->records.buckets[SPACE_NAMES], record.revision);
    return true;
}

static bool copy_all(Import *import, Failure *failure) {
    if (!visit_all(import, check_record, failure)) return false;
    if (import->conflicts)
        return fail(
            failure,
            "%zu of its records conflict with the cluster's, so nothing was written; delete "
            "them from a copy of " DATABASE_FILE " to keep the cluster's",
            import->conflicts);
    if (visit_all(import, copy_record, failure) && forget_names_version(import, failure))
        return stream_put(&import->imports, import->digest, text_bytes("done"),
                          &(uint64_t){REVISION_ANY}, failure) == OUTCOME_DONE;
    /* A record that a zone has used since has another revision, and stays. */
    for (size_t i = 0; i < import->copies.count; i++) {
        Copy copy = import->copies.items[i];
        stream_erase(&import->records.buckets[copy.space], copy.revision);
    }
    return false;
}

bool import_folder(Nats *nats, const char *folder_path, const char *game_id, Failure *failure) {
    if (!database_exists(folder_path)) return fail(failure, "it holds no " DATABASE_FILE);
    int lock = database_lock_folder(folder_path, failure);
    if (lock < 0) return false;
    Import import;
    bool ok = begin(&import, nats, folder_path, game_id, failure) &&
              (import.is_done ||
               (records_open(&import.records, nats, failure) && copy_all(&import, failure)));
    if (ok)
        log_info("imported %zu records, and skipped %zu that the cluster has already",
                 import.copied_count, import.record_count - import.copied_count);
    finish(&import);
    close(lock);
    return ok;
}
