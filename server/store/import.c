#include "server/store/import.h"

#include "server/store/database.h"
#include "server/store/records.h"
#include "server/store/sqlite.h"
#include "support/files.h"
#include "support/log.h"

#include <unistd.h>

typedef struct Import {
    Records records;
    Space space;
    ImportCounts *counts;
} Import;

static bool check_size(void *nothing, const char *key, Bytes value, Failure *failure) {
    (void)nothing;
    return value.size <= RECORD_VALUE_BYTES_MAX ||
           fail(failure, "'%s' takes %zu bytes, and a cluster allows %d", key, value.size,
                RECORD_VALUE_BYTES_MAX);
}

static bool copy_record(void *context, const char *key, Bytes value, Failure *failure) {
    Import *import = context;
    LeasedRecord found, record = {.value = value, .is_uncontested = true};
    if (!records_get(&import->records, import->space, key, &found, failure)) return false;
    Outcome outcome = found.revision
                          ? OUTCOME_OUTRUN
                          : records_put(&import->records, import->space, key, &record, failure);
    if (found.revision && !bytes_equal(found.value, value))
        log_warn("skipping '%s': the cluster has another record of that name", key);
    import->counts->copied += outcome == OUTCOME_DONE;
    import->counts->skipped += outcome == OUTCOME_OUTRUN;
    return outcome != OUTCOME_UNKNOWN;
}

bool import_folder(Nats *nats, const char *folder_path, const char *game_id, ImportCounts *counts,
                   Failure *failure) {
    /* Opening it would create one. */
    if (access(path_join(folder_path, DATABASE_FILE).text, F_OK))
        return fail(failure, "it holds no " DATABASE_FILE);
    Backend *source = sqlite_backend_open(folder_path, game_id, failure);
    if (!source) return false;
    Import import = {.counts = counts};
    bool ok = source->scan(source, SPACE_GAME, check_size, NULL, failure) &&
              records_open(&import.records, nats, failure);
    for (; ok && import.space < SPACES; import.space++)
        ok = source->scan(source, import.space, copy_record, &import, failure);
    records_close(&import.records);
    source->close(source);
    return ok;
}
