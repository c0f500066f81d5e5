#include "server/store/database.h"

#include "server/store/folder.h"
#include "server/store/format.h"
#include "support/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_FILE DATABASE_FILE ".new"

enum {
    BUSY_TIMEOUT_MS = 1000
};

/* With a log, a backup can read while the server writes. FULL syncs it at every commit. */
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                               "PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 16777216;";

static bool connect_to(const char *folder_path, const char *file, sqlite3 **db, Failure *failure) {
    Buffer path = {0};
    /* SQLite would take a path that starts with "file:" for a URI. */
    buffer_printf(&path, "%s%s/%s", *folder_path == '/' ? "" : "./", folder_path, file);
    int result = sqlite3_open_v2(buffer_text(&path), db, SQLITE_OPEN_READWRITE, NULL);
    buffer_free(&path);
    if (result != SQLITE_OK) return sql_fail(*db, failure);
    sqlite3_busy_timeout(*db, BUSY_TIMEOUT_MS);
    return true;
}

/* It gets its name only when it is whole, so an empty file is never mistaken for a new one. */
static bool create(int folder, const char *folder_path, const char *game_id, Failure *failure) {
    if (!faccessat(folder, DATABASE_FILE "-wal", F_OK, 0))
        return fail(failure, DATABASE_FILE " is missing, but its log is there; restore a backup");
    int draft = openat(folder, DRAFT_FILE, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    if (draft < 0) return fail(failure, "%s", strerror(errno));
    close(draft);

    sqlite3 *db;
    bool ok =
        connect_to(folder_path, DRAFT_FILE, &db, failure) && format_create(db, game_id, failure);
    sqlite3_close(db);
    if (ok && (renameat(folder, DRAFT_FILE, folder, DATABASE_FILE) || fsync(folder)))
        ok = fail(failure, "%s", strerror(errno));
    if (!ok) unlinkat(folder, DRAFT_FILE, 0);
    return ok;
}

static bool ensure_file(int folder, const char *folder_path, const char *game_id,
                        Failure *failure) {
    struct stat file;
    if (!fstatat(folder, DATABASE_FILE, &file, 0))
        return file.st_size || fail(failure, "the database is damaged (empty); restore a backup");
    return errno == ENOENT ? create(folder, folder_path, game_id, failure)
                           : fail(failure, "%s", strerror(errno));
}

static bool open_file(Database *database, const char *folder_path, const char *game_id,
                      Failure *failure) {
    database->folder = folder_lock(folder_path, failure);
    if (database->folder < 0 || !ensure_file(database->folder, folder_path, game_id, failure) ||
        !connect_to(folder_path, DATABASE_FILE, &database->db, failure))
        return false;
    sqlite3 *db = database->db;
    if (sqlite3_db_readonly(db, "main")) return fail(failure, "the database is read-only");

    /* Closing would otherwise move the log into a file that we have just refused. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (!format_check(db, game_id, failure)) return false;
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return sql_run(db, SETTINGS, failure) && format_migrate(db, FORMAT_MIGRATIONS, failure);
}

static bool open_memory(Database *database, const char *game_id, Failure *failure) {
    return sqlite3_open(":memory:", &database->db) == SQLITE_OK
               ? format_create(database->db, game_id, failure)
               : sql_fail(database->db, failure);
}

bool database_open(Database *database, const char *folder_path, const char *game_id,
                   Failure *failure) {
    *database = (Database){.folder = -1};
    bool ok = folder_path ? open_file(database, folder_path, game_id, failure)
                          : open_memory(database, game_id, failure);
    if (!ok) database_close(database);
    return ok;
}

void database_close(Database *database) {
    sqlite3_close(database->db);
    if (database->folder >= 0) close(database->folder);
    *database = (Database){.folder = -1};
}
