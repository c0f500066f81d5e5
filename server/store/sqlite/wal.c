#include "server/store/sqlite/wal.h"

#include "support/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WRITE_VERSION_OFFSET = 18, /* In the file's header. */
    WRITE_VERSION_WITH_LOG = 2
};

static bool read_stamp(sqlite3 *db, const char *key, Micros *stamp, Failure *failure) {
    SqlAnswer answer;
    bool ok = sql_ask(db, "SELECT value FROM meta WHERE key = ?1", key, &answer, failure);
    *stamp = answer.integer;
    return ok;
}

bool wal_read_stamps(sqlite3 *db, WalStamps *stamps, Failure *failure) {
    return read_stamp(db, "written_us", &stamps->written_at, failure) &&
           read_stamp(db, "checkpointed_us", &stamps->checkpointed_at, failure);
}

bool wal_stamp(sqlite3 *db, WalStamps *stamps, Failure *failure) {
    Micros now = clock_wall();
    stamps->written_at = MAX(now, stamps->written_at + 1);
    char sql[160];
    snprintf(sql, sizeof sql,
             "REPLACE INTO meta VALUES ('written_us', %" PRId64 "), ('checkpointed_us', %" PRId64
             ")",
             stamps->written_at, stamps->checkpointed_at);
    return sql_run(db, sql, failure);
}

void wal_checkpoint(sqlite3 *db, WalStamps *stamps) {
    int frames = -1, copied = 0;
    Micros newest; /* It is read back, since the last write may have failed. */
    sqlite3_busy_timeout(db, 0);
    sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_TRUNCATE, &frames, &copied);
    sqlite3_busy_timeout(db, SQL_BUSY_TIMEOUT_MS);
    if (frames >= 0 && copied == frames && read_stamp(db, "written_us", &newest, &(Failure){0}))
        *stamps = (WalStamps){newest, newest};
}

/* -1 if there is none. */
static off_t log_size_bytes(const char *database_path) {
    char path[sizeof(Path) + sizeof "-wal"];
    struct stat log;
    snprintf(path, sizeof path, "%s-wal", database_path);
    return stat(path, &log) ? -1 : log.st_size;
}

bool wal_exists(const char *database_path) {
    return log_size_bytes(database_path) >= 0;
}

/* A copy that VACUUM INTO made has the same stamps on other pages, and has never had a log. */
static bool has_had_log(const char *database_path) {
    uint8_t version = 0;
    int file = open(database_path, O_RDONLY | O_CLOEXEC);
    bool is_read = file >= 0 && pread(file, &version, 1, WRITE_VERSION_OFFSET) == 1;
    if (file >= 0) close(file);
    return !is_read || version == WRITE_VERSION_WITH_LOG;
}

static bool peek(const char *database_path, SqlAccess access, WalStamps *stamps) {
    sqlite3 *db;
    Failure failure;
    bool ok = sql_open(database_path, access, &db, &failure);
    /* With this, SQLite reads a file that an unfinished checkpoint has left too short. */
    if (ok) sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    ok = ok && wal_read_stamps(db, stamps, &failure);
    sqlite3_close(db);
    return ok;
}

/* What cannot be read at all is left to the check for damage. */
static bool stamps_disagree(const char *database_path) {
    WalStamps file, log;
    return peek(database_path, SQL_READ_FILE_ALONE, &file) && peek(database_path, SQL_READ, &log) &&
           (file.written_at < log.checkpointed_at || file.written_at > log.written_at);
}

bool wal_check(const char *database_path, Failure *failure) {
    return log_size_bytes(database_path) <= 0 ||
           (has_had_log(database_path) && !stamps_disagree(database_path)) ||
           fail(failure, "the log beside the database belongs to another copy of it; if you have "
                         "restored a backup, delete the files that end in -wal and -shm");
}
